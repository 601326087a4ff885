/** Beyond this, the sums over a cluster could overflow an f32. */
const MAX_WEIGHT = 1e30;

/** Turns measured charges into weights that a cluster centre can use, and counts those it had to change. */
export class ChargeWeights {
  private missing = 0;
  private negative = 0;

  weightOf(charge: number): number {
    if (charge >= 0 && charge <= MAX_WEIGHT) return Math.abs(charge);
    if (charge < 0) {
      this.negative++;
      return 0;
    }
    this.missing++;
    return 1;
  }

  notesOn(path: string): string[] {
    const notes: string[] = [];
    if (this.missing > 0) notes.push(`${path}: hits without a usable charge get weight 1 (${this.missing} of them).`);
    if (this.negative > 0) notes.push(`${path}: hits with a negative charge get weight 0 (${this.negative} of them).`);
    return notes;
  }
}
