/** The histograms of the console's Rings view, in its order. */
export const RICH_KEY_PLOTS = ['ring-counts', 'radii', 'spill', 'invariant-mass', 'missing-mass', 'signal-chi2'];
