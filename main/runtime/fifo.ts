/** A queue that allocates only when it grows, unlike an array that is shifted. */
export class Fifo<Item> {
  length = 0;
  private items: (Item | undefined)[] = new Array<undefined>(16).fill(undefined);
  private head = 0;

  get first(): Item | undefined {
    return this.items[this.head];
  }

  /** Counted from the first. The index must be below `length`. */
  at(index: number): Item {
    return this.items[(this.head + index) & (this.items.length - 1)] as Item;
  }

  push(item: Item): void {
    if (this.length === this.items.length) this.grow();
    this.items[(this.head + this.length++) & (this.items.length - 1)] = item;
  }

  shift(): Item | undefined {
    if (this.length === 0) return undefined;
    const item = this.items[this.head];
    this.items[this.head] = undefined;
    this.head = (this.head + 1) & (this.items.length - 1);
    this.length--;
    return item;
  }

  private grow(): void {
    this.items = Array.from({ length: 2 * this.length }, (_, index) =>
      index < this.length ? this.at(index) : undefined,
    );
    this.head = 0;
  }
}
