/** The number with the fewest digits, from six on, that reads back as the same float32. */
export function shortestFloat32(given: number): number {
  // Nine digits of a value half way between two float32 could read back as the other one.
  const value = Math.fround(given);
  for (const digits of [6, 7, 8]) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(9));
}
