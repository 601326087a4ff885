/** The latest state of rows whose writes still wait, so that their store can answer as if they were done. */
export class Unwritten<Row> {
  private readonly entries = new Map<number, { row: Row }>();

  /** In the order in which they were first kept. */
  get values(): Row[] {
    return [...this.entries.values()].map(({ row }) => row);
  }

  get(id: number): Row | undefined {
    return this.entries.get(id)?.row;
  }

  keep(id: number, row: Row, untilWritten: Promise<unknown>): void {
    const entry = { row };
    this.entries.set(id, entry);
    void untilWritten.then(() => this.entries.get(id) === entry && this.entries.delete(id));
  }
}
