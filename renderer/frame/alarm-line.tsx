import type { ReactNode } from 'react';
import { needsAttention } from '../../common/alarms/alarms.js';
import type { Tone } from '../components/vocabulary.js';
import { type LiveState, useLive } from '../engine/live.js';
import { formatSpan } from '../format.js';
import { hrefTo, useRoute } from '../engine/route.js';

function lineOf({ control, staleForS }: LiveState): [tone: Tone, text: string, isOver?: boolean] {
  if (staleForS !== null) {
    return ['error', `Connection to the engine lost. Everything shown is ${formatSpan(staleForS)} old.`];
  }
  const { alarms, atMs } = control!;
  const [worst, ...others] = alarms.filter((alarm) => needsAttention(alarm, atMs));
  if (worst) {
    const more = others.length > 0 ? `(1 of ${others.length + 1}) ` : '';
    const isOver = worst.clearedAtMs !== null;
    return [worst.severity, `${more}${isOver ? 'Ended, not acknowledged: ' : ''}${worst.what}`, isOver];
  }
  const standing = alarms.filter(({ clearedAtMs }) => clearedAtMs === null);
  if (standing.length === 0) return ['neutral', 'No alarms'];
  return ['neutral', `${standing.length} acknowledged or shelved, and still standing: ${standing[0].what}`];
}

/** The worst unacknowledged alarm. The line is always there, so that an alarm moves nothing. */
export function AlarmLine(): ReactNode {
  // The link carries the rest of the route.
  useRoute();
  const tone = useLive((state) => lineOf(state)[0]);
  const text = useLive((state) => lineOf(state)[1]);
  const isOver = useLive((state) => lineOf(state)[2]);
  return (
    <a className="alarm-line" data-tone={tone} data-over={isOver} href={hrefTo({ view: 'alarms' })} title={text}>
      {text}
    </a>
  );
}
