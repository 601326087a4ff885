const MAX_KINDS = 8;

/** Counts what a reader passes over, by kind, and keeps the place of the first. */
export class Faults {
  private readonly byKind = new Map<string, { count: number; first: string }>();

  constructor(private readonly placeOf: () => string) {}

  /** Problems that differ only in their numbers are of one kind. */
  readonly add = (problem: string): void => {
    const { byKind } = this;
    const kind = problem.replace(/\d+/g, '');
    const known = byKind.get(kind);
    if (known) known.count++;
    else if (byKind.size < MAX_KINDS) byKind.set(kind, { count: 1, first: `${this.placeOf()}: ${problem}` });
  };

  notes(): string[] {
    return [...this.byKind.values()].map(
      ({ count, first }) => `${first}. This was passed over, ${count} times in all.`,
    );
  }
}
