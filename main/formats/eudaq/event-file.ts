import { closeSync, fstatSync, readSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import { openInput } from '../input-file.js';
import { EudaqEvent, wholeEvents } from './event.js';
import { FieldReader, MalformedBytes } from './fields.js';

const MAX_FILE_EVENT_BYTES = 2 ** 26;
const READ_BYTES = 2 ** 20;

/** Reads a `.raw` file event by event. It may still be growing. */
export class EventFile {
  eventCount = 0;
  sizeBytes: number;
  private readonly descriptor: number;
  private memory = new Uint8Array(READ_BYTES);
  private reader = new FieldReader(this.memory.subarray(0, 0));
  /** Where in the file the reader's bytes begin. */
  private windowOffset = 0;
  private shortfall: MalformedBytes | undefined;

  constructor(readonly path: string) {
    ({ descriptor: this.descriptor, sizeBytes: this.sizeBytes } = openInput(path));
  }

  /** Where the next event begins. */
  get offset(): number {
    return this.windowOffset + this.reader.offset;
  }

  /** Valid until the next call. Undefined if the file holds no further whole event; throws if it is corrupt. */
  next(): EudaqEvent | undefined {
    for (;;) {
      const start = this.reader.offset;
      try {
        const event = new EudaqEvent(this.reader);
        this.eventCount++;
        return event;
      } catch (error) {
        if (!(error instanceof MalformedBytes)) throw error;
        this.reader.offset = start;
        if (error.neededBytes === undefined) throw this.damage(error, error.message);
        const neededBytes = error.neededBytes - start;
        if (neededBytes > MAX_FILE_EVENT_BYTES) {
          throw this.damage(error, `${error.message}, and an event may have ${MAX_FILE_EVENT_BYTES}`);
        }
        this.shortfall = error;
        if (!this.readMore(neededBytes)) return undefined;
      }
    }
  }

  /**
   * As many whole events as fit into `memory`, for a file that has stopped growing. An event that is larger comes alone
   * and in other memory. Undefined at the end; throws if the next event is damaged.
   */
  nextPiece(memory: Uint8Array): Uint8Array | undefined {
    const { offset } = this;
    const length = readSync(this.descriptor, memory, 0, memory.length, offset);
    const { end, count } = wholeEvents(memory.subarray(0, length));
    if (count === 0) {
      const event = this.next();
      if (!event) this.checkEnd();
      return event?.bytes;
    }
    this.eventCount += count;
    this.windowOffset = offset + end;
    this.reader = new FieldReader(this.memory.subarray(0, 0));
    return memory.subarray(0, end);
  }

  /** For a file that has stopped growing, once `next` has given nothing: throws unless it ends after an event. */
  checkEnd(): void {
    const { shortfall, sizeBytes } = this;
    if (!shortfall || this.offset >= sizeBytes) return;
    throw this.damage(shortfall, `${shortfall.message}, but the file ends at byte ${sizeBytes}`);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  /** False if the file is too short. Memory grows only for bytes that it has. */
  private readMore(neededBytes: number): boolean {
    const { offset } = this;
    this.sizeBytes = fstatSync(this.descriptor).size;
    if (offset + neededBytes > this.sizeBytes) return false;
    if (neededBytes > this.memory.length) this.memory = new Uint8Array(2 ** Math.ceil(Math.log2(neededBytes)));
    const length = readSync(this.descriptor, this.memory, 0, this.memory.length, offset);
    this.windowOffset = offset;
    this.reader = new FieldReader(this.memory.subarray(0, length));
    return true;
  }

  private damage({ offset }: MalformedBytes, problem: string): InputError {
    return new InputError(
      `${this.path}, byte ${this.windowOffset + offset}`,
      `${problem}; ${this.eventCount} whole events come before, up to byte ${this.offset}`,
      'The file is cut short or damaged there: copy it again if you can',
    );
  }
}
