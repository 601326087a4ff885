import type { ReactNode } from 'react';
import type { Tone } from './vocabulary.js';

/** A bar filled to `fraction`. It illustrates a number that stands beside it. */
export function Meter({ fraction, tone = 'busy' }: { fraction: number; tone?: Tone }): ReactNode {
  return (
    <div className="meter" data-tone={tone} aria-hidden>
      <div style={{ width: `${100 * Math.min(1, fraction || 0)}%` }} />
    </div>
  );
}
