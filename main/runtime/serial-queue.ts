/** Runs pieces of work one after another, in the order given. One that fails does not hold up the next. */
export class SerialQueue {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result.catch(() => {});
    return result;
  }

  /** Until all the work given so far has ended. Never rejects. */
  async whenIdle(): Promise<void> {
    await this.last;
  }
}
