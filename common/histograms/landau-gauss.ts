/** A Landau distribution folded with a Gaussian, in the units of the histogram's axis. */
export interface LandauGauss {
  /** The Landau's most probable value. */
  mpv: number;
  mpvError: number;
  /** The Landau's scale parameter, about a quarter of its full width at half maximum. */
  width: number;
  /** Of the Gaussian. */
  sigma: number;
  /** Where the folded curve is highest. */
  peak: number;
  /** Entries under the whole curve. */
  area: number;
  chi2PerNdf: number;
  rangeMin: number;
  rangeMax: number;
}
