import type { AlignmentMethod } from '../../../common/planes/alignment.js';

export const ALIGNMENT_METHODS: Record<AlignmentMethod, string> = {
  'least-squares': 'Global least squares',
  'residual-means': 'Iterated residual means',
};
