/**
 * When a frame's first packet arrived, without a time kept for every hit: the first packet whose hits reached as far as
 * the frame. That is never later than the true one, so latencies err on the safe side.
 */
export class ArrivalLog {
  private readonly latestCells: number[] = [];
  private readonly arrivalsMs: number[] = [];
  private next = 0;
  private latestCell = NaN;

  /** `latestCell` is the latest of all hits so far. */
  add(latestCell: number, arrivalMs: number): void {
    if (latestCell === this.latestCell) return;
    this.latestCell = latestCell;
    if (2 * this.next > this.latestCells.length) {
      this.latestCells.splice(0, this.next);
      this.arrivalsMs.splice(0, this.next);
      this.next = 0;
    }
    this.latestCells.push(latestCell);
    this.arrivalsMs.push(arrivalMs);
  }

  /** Ask for cells in rising order. */
  firstArrivalMs(cell: number): number {
    while (this.latestCells[this.next] < cell) this.next++;
    return this.arrivalsMs[this.next];
  }
}
