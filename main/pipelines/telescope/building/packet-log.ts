/** How many of the first packets have no hit beyond a given cell, without a packet number kept for every hit. */
export class PacketLog {
  private readonly latestCells: number[] = [];
  private readonly packetCounts: number[] = [];
  private finished = 0;

  /** `latestCell` is the latest of all hits so far. */
  add(latestCell: number, packetCount: number): void {
    const { latestCells, packetCounts } = this;
    const last = latestCells.length - 1;
    if (last >= 0 && latestCell === latestCells[last]) packetCounts[last] = packetCount;
    else {
      latestCells.push(latestCell);
      packetCounts.push(packetCount);
    }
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
