/** The middle value, or the higher of the middle two. It is 0 if there are none. */
export const medianOf = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
