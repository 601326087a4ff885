/** The middle value, or the higher of the middle two. It is 0 if there are none. */
export const medianOf = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

/** A Gaussian's width over the median of its distances from the centre. */
const WIDTH_PER_MEDIAN = 1.483;

/** The centre and width of a peak, which its tails hardly move. */
export function robustPeak(values: number[]): { centre: number; width: number } {
  const centre = medianOf(values);
  return { centre, width: WIDTH_PER_MEDIAN * medianOf(values.map((value) => Math.abs(value - centre))) };
}
