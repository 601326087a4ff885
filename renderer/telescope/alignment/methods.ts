import type { AlignmentMethod } from '../../../common/telescope/telescope.js';

export const ALIGNMENT_METHODS: Record<AlignmentMethod, string> = {
  'least-squares': 'Global least squares',
  'residual-means': 'Iterated residual means',
};
