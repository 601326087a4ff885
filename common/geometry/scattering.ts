/** Dry air at 20 °C and 1 atm. */
export const AIR_RADIATION_LENGTH_MM = 303_900;

const HIGHLAND_SCALE_GEV = 0.0136;

/**
 * Width of the plane-projected scattering angle of a singly charged particle in one scatterer, budgets in x / X0.
 * Highland's formula does not add in quadrature, so for one layer of many the logarithm takes the budget of them all.
 */
export function highlandRad(
  materialBudget: number,
  momentumGeV: number,
  massGeV: number,
  totalBudget: number = materialBudget,
): number {
  if (materialBudget <= 0) return 0;
  const beta = momentumGeV / Math.hypot(momentumGeV, massGeV);
  const correction = Math.max(0, 1 + 0.038 * Math.log(totalBudget / beta ** 2));
  return (HIGHLAND_SCALE_GEV / (beta * momentumGeV)) * Math.sqrt(materialBudget) * correction;
}
