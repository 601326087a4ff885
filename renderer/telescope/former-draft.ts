import { parameterText } from '../../common/parameters/parameter-text.js';
import type { FileDraft } from '../engine/pipeline-entry.js';

/** Release 0.1.0 stored the quantities as numbers, or as half-typed text, in the units of their keys. */
interface FormerForm {
  geometryPath?: string;
  momentumGeV?: number | string;
  timeWindowNs?: number | string;
  momentum?: string;
  timeWindow?: string;
  finder?: string;
  fit?: string;
}

function textOf(stored: number | string | undefined, unit: string): string | undefined {
  return stored !== '' && Number.isFinite(Number(stored)) ? parameterText(Number(stored), unit) : undefined;
}

/** What this browser remembers from when Open files took only a telescope's files. */
export function formerDraft(form: FormerForm): FileDraft {
  const texts = {
    momentum: form.momentum ?? textOf(form.momentumGeV, 'GeV'),
    time_window: form.timeWindow ?? textOf(form.timeWindowNs, 'ns'),
    finder: form.finder,
    fit: form.fit,
  };
  return {
    paths: { geometryPath: form.geometryPath },
    texts: Object.fromEntries(Object.entries(texts).filter(([, text]) => text !== undefined)),
  };
}
