import { FieldReader, FieldWriter, MalformedBytes, u32At } from '../../formats/eudaq/fields.js';

/** By their numbers on the wire. */
export const STATES = ['error', 'uninitialised', 'unconfigured', 'configured', 'stopped', 'running'] as const;
export type ComponentState = (typeof STATES)[number];

export const LEVEL = { debug: 0, ok: 1, thrown: 2, extra: 3, info: 4, warning: 5, error: 6, user: 7 } as const;

export interface Status {
  level: number;
  state: ComponentState;
  message: string;
  tags: Record<string, string>;
}

/** Also reads a log message, which begins with a status. Throws `MalformedBytes`. */
export function parseStatus(bytes: Uint8Array): Status {
  const reader = new FieldReader(bytes);
  const [level, state] = [reader.u32('the level'), STATES.at(reader.u32('the state'))];
  if (!state) throw new MalformedBytes(4, `there is no state ${u32At(bytes, 4)}`);
  return { level, state, message: reader.text('the message'), tags: Object.fromEntries(reader.tags()) };
}

export function encodeStatus({ level, state, message, tags }: Status): Buffer {
  return new FieldWriter().u32(level, STATES.indexOf(state)).block(message).tags(tags).finish();
}

export function encodeLogMessage(level: number, message: string): Buffer {
  const status = encodeStatus({ level, state: 'uninitialised', message, tags: {} });
  const [file, functionName, line, nowMs] = ['', '', 0, Date.now()];
  const writer = new FieldWriter().raw(status).block(file).block(functionName);
  return writer.u32(line, nowMs / 1000, 1000 * (nowMs % 1000)).finish();
}

export function encodeCommand(name: string, argument = ''): string {
  return argument === '' ? name : `${name}\0${argument}`;
}

export function parseCommand(bytes: Buffer): { name: string; argument: string } {
  const [name, ...rest] = bytes.toString().split('\0');
  return { name, argument: rest.join('\0') };
}

/** Cuts a connection's bytes into the messages that each follow their length. It holds only bytes that have come. */
export class MessageSplitter {
  /** In the connection's bytes, of the message being gathered or handed on. */
  offset = 0;
  private chunks: Buffer[] = [];
  private heldBytes = 0;
  private neededBytes = 4;

  constructor(private readonly maxBytes: number) {}

  get isWithinMessage(): boolean {
    return this.heldBytes > 0;
  }

  /** Throws `MalformedBytes` at a length beyond the limit, after handing on all before it. */
  push(chunk: Buffer, onMessage: (payload: Buffer) => void): void {
    this.chunks.push(chunk);
    this.heldBytes += chunk.length;
    if (this.heldBytes < this.neededBytes) return;
    let rest = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    for (;;) {
      const length = rest.length < 4 ? 0 : rest.readUInt32LE(0);
      if (length > this.maxBytes)
        throw new MalformedBytes(0, `a message claims ${length} bytes, and may have ${this.maxBytes}`);
      this.neededBytes = 4 + length;
      if (rest.length < this.neededBytes) break;
      onMessage(rest.subarray(4, this.neededBytes));
      this.offset += this.neededBytes;
      rest = rest.subarray(this.neededBytes);
    }
    this.chunks = rest.length > 0 ? [rest] : [];
    this.heldBytes = rest.length;
  }
}
