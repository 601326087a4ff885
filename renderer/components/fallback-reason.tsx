import type { ReactNode } from 'react';
import { fallbackQuestion } from '../../common/trigger/backend-names.js';
import type { BackendIdentity } from '../../common/trigger/trigger.js';

/** Why a faster back end is not in use, if there is one. */
export function FallbackReason({ backend }: { backend: BackendIdentity }): ReactNode {
  if (!backend.fallbackReason) return null;
  return (
    <p className="remark">
      <b>{fallbackQuestion(backend)}</b> {backend.fallbackReason}
    </p>
  );
}
