import { describeBackend, fallbackQuestion, gpuApiOf } from '../../../common/trigger/backend-names.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';

/** The keys by which every command names its back end. Scripts depend on them: add keys, change none. */
export function backendJson(identity: BackendIdentity | undefined): object {
  return {
    backend: identity?.kind ?? null,
    gpu_api: identity ? gpuApiOf(identity) : null,
    adapter: identity?.adapter ?? null,
    software_adapter: identity?.software ?? null,
    fallback_reason: identity?.fallbackReason ?? null,
  };
}

/** Which back end runs, and why a faster one does not. */
export function backendLines(identity: BackendIdentity | undefined): string[] {
  if (!identity) return [];
  const why = identity.fallbackReason ? [`  ${fallbackQuestion(identity)} ${identity.fallbackReason}`] : [];
  return [`Back end: ${describeBackend(identity)}`, ...why];
}
