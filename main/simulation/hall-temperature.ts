const HALL = { meanDegC: 24, swingDegC: 0.4, periodMs: 600_000 };

/** The air conditioning's cycle. */
export function hallTemperatureDegC(): number {
  return HALL.meanDegC + HALL.swingDegC * Math.sin((2 * Math.PI * performance.now()) / HALL.periodMs);
}
