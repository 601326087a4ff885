import type { TelescopeModel } from '../model.js';

/** Residuals twice as wide as expected; a roughly known material or resolution stays below. */
const MAX_TRUSTED_CHI2_PER_NDF = 4;
/** A slope cut this many widths out loses 1 % of a round beam. */
const SLOPE_CUT_SIGMAS = 3;

/** A fit can settle on a setup that is wrongly described. These are the signs of that, as notes for the user. */
export function doubtsAbout(
  part: 'telescope' | 'dut',
  { cuts }: TelescopeModel,
  chi2PerNdf: number | null,
  divergenceRad: number,
): string[] {
  const notes: string[] = [];
  if (chi2PerNdf !== null && chi2PerNdf > MAX_TRUSTED_CHI2_PER_NDF) {
    const excess = `${Math.sqrt(chi2PerNdf).toFixed(1)} times as wide as expected`;
    notes.push(
      part === 'dut'
        ? `A device under test has residuals ${excess}, so its efficiency may read low. Check its tilt, pitch and z.`
        : `The residuals are at least ${excess}, so tracks are being lost. Check the momentum, material, tilts and z.`,
    );
  }
  if (part === 'telescope' && SLOPE_CUT_SIGMAS * divergenceRad > cuts.maxSlope) {
    const [widthMrad, cutMrad] = [divergenceRad, cuts.maxSlope].map((angleRad) => (1000 * angleRad).toFixed(0));
    notes.push(
      `The beam diverges by ${widthMrad} mrad or more, and slopes over ${cutMrad} mrad are cut. Raise maxSlopeMrad.`,
    );
  }
  return notes;
}
