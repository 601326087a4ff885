/** How many of the first packets have no hit beyond a given cell, without a packet number kept for every hit. */
export class PacketLog {
  private readonly latestCells: number[] = [];
  private readonly packetCounts: number[] = [];
  private finished = 0;

  /** `latestCell` is the latest of all hits so far. */
  add(latestCell: number, packetCount: number): void {
    if (latestCell !== this.latestCells.at(-1)) this.latestCells.push(latestCell);
    this.packetCounts[this.latestCells.length - 1] = packetCount;
  }

  /** Ask for cells in rising order. */
  packetsBefore(endCell: number): number {
    let passed = 0;
    while (this.latestCells[passed] < endCell) this.finished = this.packetCounts[passed++];
    this.latestCells.splice(0, passed);
    this.packetCounts.splice(0, passed);
    return this.finished;
  }
}
