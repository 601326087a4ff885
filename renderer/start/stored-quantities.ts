import { parameterText } from '../../common/parameters/parameter-text.js';

/** Release 0.1.0 stored the form's quantities as numbers, or as half-typed text, in the units of their keys. */
export interface ReleasedQuantities {
  momentumGeV?: number | string;
  timeWindowNs?: number | string;
}

/** Those of them that hold a number, as the form keeps them now. */
export function quantitiesOf({ momentumGeV, timeWindowNs }: ReleasedQuantities): {
  momentum?: string;
  timeWindow?: string;
} {
  const isNumber = (stored: number | string = ''): boolean => stored !== '' && Number.isFinite(Number(stored));
  return {
    ...(isNumber(momentumGeV) && { momentum: parameterText(Number(momentumGeV), 'GeV') }),
    ...(isNumber(timeWindowNs) && { timeWindow: parameterText(Number(timeWindowNs), 'ns') }),
  };
}
