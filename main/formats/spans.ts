/** Spans of time that neither touch nor overlap, in order: start, end, start, end. An end is not part of its span. */
export type Spans = number[];

/** How many of the first `length` sorted values lie at or before `time`. */
export function countUpTo(values: ArrayLike<number>, time: number, length = values.length): number {
  let count = 0;
  for (let end = length; count < end;) {
    const middle = (count + end) >>> 1;
    if (values[middle] <= time) count = middle + 1;
    else end = middle;
  }
  return count;
}

function countBefore(spans: Spans, time: number): number {
  const count = countUpTo(spans, time);
  return count > 0 && spans[count - 1] === time ? count - 1 : count;
}

export function addSpan(spans: Spans, from: number, to: number): void {
  if (!(from < to)) return;
  const [first, end] = [countBefore(spans, from), countUpTo(spans, to)];
  spans.splice(first, end - first, ...(first % 2 === 0 ? [from] : []), ...(end % 2 === 0 ? [to] : []));
}

export function overlaps(spans: Spans, from: number, to: number): boolean {
  const passed = countUpTo(spans, from);
  return passed % 2 === 1 || (passed < spans.length && spans[passed] < to);
}

/** Removes and returns all that lies before `time`. */
export function takeBefore(spans: Spans, time: number): Spans {
  const taken = spans.splice(0, countBefore(spans, time));
  if (taken.length % 2 === 0) return taken;
  if (spans[0] === time) spans.shift();
  else spans.unshift(time);
  return [...taken, time];
}

export function sumOverSpans(spans: Spans, of = (from: number, to: number): number => to - from): number {
  let sum = 0;
  for (let at = 0; at < spans.length; at += 2) sum += of(spans[at], spans[at + 1]);
  return sum;
}
