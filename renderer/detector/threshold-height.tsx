import type { ReactNode } from 'react';
import type { Chip } from '../../common/setup/chip.js';
import { numberIn, problemIn } from '../../common/parameters/parameter-text.js';
import type { PlaneSetup } from '../../common/setup/setup.js';
import { useStore } from '../engine/store.js';
import { pending } from './pending.js';
import { formatValue, thresholdOf } from './read-back.js';

const VOLTS = { type: 'number', unit: 'V' } as const;

export function directionOf({ thresholdPolarity, title }: Chip): string {
  const word = thresholdPolarity === 'negative' ? 'higher' : 'lower';
  return `${title}: a ${word} voltage is a lower threshold, with more hits and more noise.`;
}

/** What the requested threshold means, while it is being entered too. */
export function ThresholdHeight({ plane, chip }: { plane: PlaneSetup; chip: Chip }): ReactNode {
  const values = useStore(pending, (state) => state.values);
  const enteredV = (key: string, inForceV: number): number => {
    const text = values[`${plane.geometry.name}.${key}`];
    return text === undefined || problemIn(text, VOLTS) ? inForceV : numberIn(text, VOLTS);
  };
  const inForce = thresholdOf(chip, plane.thresholdV, plane.baselineV);
  const { code, heightMv } = thresholdOf(
    chip,
    enteredV('threshold', plane.thresholdV),
    enteredV('baseline', plane.baselineV),
  );
  const change = heightMv < inForce.heightMv ? 'lower' : 'higher';
  return (
    <span className="threshold-height" data-height={plane.geometry.name}>
      <b>{formatValue(heightMv)} mV</b>{' '}
      {heightMv !== inForce.heightMv && (
        <span className="toned" data-tone={heightMv > 0 ? 'warning' : 'error'}>
          {heightMv > 0 ? `(${change} than ${formatValue(inForce.heightMv)})` : '(wrong side)'}
        </span>
      )}
      <small>code {code}</small>
    </span>
  );
}
