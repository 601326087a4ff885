/** Always arrays of one kind, or the compiler would throw away all code that uses a queue when the first one grows. */
const emptyPlaces = <Item>(length: number): (Item | undefined)[] => new Array<undefined>(length).fill(undefined);

/** A queue that allocates only when it grows, unlike an array that is shifted. */
export class Fifo<Item> {
  length = 0;
  private items = emptyPlaces<Item>(16);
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
    const items = emptyPlaces<Item>(2 * this.length);
    for (let index = 0; index < this.length; index++) items[index] = this.at(index);
    this.items = items;
    this.head = 0;
  }
}
