const MAX_NOTES = 20;

/** What a reader assumed or passed over. The same remark on several devices becomes one note. */
export class Remarks {
  private readonly devices = new Map<string, Set<string>>();

  add({ name }: { name: string }, remark: string): void {
    this.devices.set(remark, (this.devices.get(remark) ?? new Set<string>()).add(`[${name}]`));
  }

  notesOn(path: string): string[] {
    const notes = [...this.devices].map(([remark, names]) => `${path}, ${[...names].join(', ')}: ${remark}.`);
    if (notes.length <= MAX_NOTES) return notes;
    return [...notes.slice(0, MAX_NOTES), `${path}: ${notes.length - MAX_NOTES} more notes are left out.`];
  }
}
