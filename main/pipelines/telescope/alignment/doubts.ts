import type { TelescopeModel } from '../model.js';

/** Residuals twice as wide as expected; a roughly known material or resolution stays below. */
const MAX_TRUSTED_CHI2_PER_NDF = 4;
/** A slope cut this many widths out loses 1 % of a round beam. */
const SLOPE_CUT_SIGMAS = 3;

const isTooWide = (chi2PerNdf: number | null): chi2PerNdf is number =>
  chi2PerNdf !== null && chi2PerNdf > MAX_TRUSTED_CHI2_PER_NDF;
const excess = (chi2PerNdf: number): string => `${Math.sqrt(chi2PerNdf).toFixed(1)} times as wide as expected`;

/** A fit can settle on a setup that is wrongly described. These are the signs of that, as notes for the user. */
export function doubtsAboutTelescope(
  { cuts }: TelescopeModel,
  chi2PerNdf: number | null,
  divergenceRad: number,
): string[] {
  const notes: string[] = [];
  if (isTooWide(chi2PerNdf)) {
    notes.push(
      `The residuals are at least ${excess(chi2PerNdf)}, so tracks are being lost. Check the momentum, material, tilts and z.`,
    );
  }
  if (SLOPE_CUT_SIGMAS * divergenceRad > cuts.maxSlope) {
    const [widthMrad, cutMrad] = [divergenceRad, cuts.maxSlope].map((angleRad) => (1000 * angleRad).toFixed(0));
    notes.push(
      `The beam diverges by ${widthMrad} mrad or more, and slopes over ${cutMrad} mrad are cut. Raise maxSlopeMrad.`,
    );
  }
  return notes;
}

export function doubtsAboutDut(name: string, chi2PerNdf: number): string[] {
  if (!isTooWide(chi2PerNdf)) return [];
  return [
    `"${name}" has residuals ${excess(chi2PerNdf)}, so its efficiency may read low. Check its resolution, pitch and z.`,
  ];
}
