import type { ReactNode } from 'react';
import type { EtaChoice } from '../../../common/planes/alignment.js';
import { useChoice } from './choice.js';

const CHOICES = { none: 'Do not learn η', also: 'Learn η too', only: 'Learn only η' };

/** Returns what a request takes, and the select to draw. */
export function useEtaChoice(): [EtaChoice | undefined, ReactNode] {
  const [choice, select] = useChoice('η correction', CHOICES);
  return [choice === 'none' ? undefined : choice, select];
}
