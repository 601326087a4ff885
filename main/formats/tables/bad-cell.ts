/** A cell that cannot be used. Whoever catches this knows the file, line and column. */
export class BadCell extends Error {
  constructor(
    problem: string,
    readonly remedy: string,
  ) {
    super(problem);
  }
}
