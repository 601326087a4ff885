import { InputError } from '../../../common/text/errors.js';

const SHORTEST_COUNTER = 2 ** 8;

/** From near the top of a power of two to near 0. */
function isWrap(from: number, to: number): boolean {
  const range = 2 ** from.toString(2).length;
  return range >= SHORTEST_COUNTER && from - to > 0.75 * range;
}

/** Refuses event numbers that go back. A counter's wrap passes, since the join counts on through it. */
export class EventOrder {
  private previous = 0;
  private wrap: { from: number; to: number; row: number } | undefined;

  constructor(private readonly placeOf: (row: number) => string) {}

  check(event: number, row: number): void {
    const { previous, wrap } = this;
    if (event === previous) return;
    this.wrap = event < previous ? { from: previous, to: event, row } : undefined;
    this.previous = event;
    // A number that falls and at once comes back is a corrupt row.
    const fault = wrap && event >= wrap.from ? wrap : event < previous && !isWrap(previous, event) && this.wrap;
    if (!fault) return;
    const problem = `the event number goes back from ${fault.from} to ${fault.to}`;
    throw new InputError(this.placeOf(fault.row), problem, 'Keep one run to a file, sorted by event_number');
  }
}
