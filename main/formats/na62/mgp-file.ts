import { InputError } from '../../../common/text/errors.js';
import {
  hitWordsOf,
  MAX_MGP_EVENTS,
  MGP_EVENT_WORDS,
  MGP_FORMAT,
  MGP_HEADER_WORDS,
  type MgpFault,
  RESTART_TICKS,
  WRAP_TICKS,
} from './mgp.js';

export interface MergedEvent {
  timestamp: number;
  level0: number;
  channels: number[];
}

/** The packet at `start`: its board, its events and its end. Its events say where that is, whatever the length's unit. */
function readPacket(view: DataView, start: number): { board: number; events: MergedEvent[]; end: number } | MgpFault {
  if (start + 4 * MGP_HEADER_WORDS > view.byteLength) return 'too short';
  const [format, length, count, board] = [
    view.getUint8(start + 2),
    view.getUint16(start + 4, true),
    view.getUint8(start + 6),
    view.getUint8(start + 7),
  ];
  if (format > MGP_FORMAT.fineTime) return 'unknown format';
  const events: MergedEvent[] = [];
  let at = start + 4 * MGP_HEADER_WORDS;
  while (events.length < count) {
    const first = at + 4 * MGP_EVENT_WORDS;
    if (first > view.byteLength) return 'too short';
    const hits = view.getUint16(at + 4, true);
    const end = first + 4 * hitWordsOf(hits, format);
    if (end > view.byteLength) return 'too short';
    const channels = Array.from({ length: hits }, (_, hit) =>
      view.getUint16(format === MGP_FORMAT.plain ? first + 2 * hit : first + 4 * hit + 2, true),
    );
    events.push({ timestamp: view.getUint32(at, true), level0: view.getUint16(at + 6, true), channels });
    at = end;
  }
  return at - start === length || at - start === 4 * length ? { board, events, end: at } : 'wrong length';
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function startsWithMgp(bytes: Uint8Array): boolean {
  return typeof readPacket(viewOf(bytes), 0) !== 'string';
}

/** Packets back to back, of any boards in any order. Fragments of one timestamp make one event; events come in time. */
export function readMgpFile(bytes: Uint8Array, place: string, notes: string[] = []): MergedEvent[] {
  const view = viewOf(bytes);
  const merged = new Map<number, MergedEvent>();
  const lastTimes = new Map<number, number>();
  for (let start = 0; start < bytes.length;) {
    const packet = readPacket(view, start);
    if (typeof packet === 'string') {
      const remedy = `Cut the file to ${start} bytes to read the packets before it`;
      throw new InputError(`${place}, byte ${start}`, `this MGP packet is faulty (${packet})`, remedy);
    }
    let repeats = 0;
    for (const [index, event] of packet.events.entries()) {
      const lastTime = lastTimes.get(packet.board) ?? 0;
      let time = lastTime - (lastTime % WRAP_TICKS) + event.timestamp;
      if (time < lastTime - RESTART_TICKS) time += WRAP_TICKS;
      lastTimes.set(packet.board, time);
      // Events of one packet are never one event, even in the same clock tick.
      repeats = index > 0 && time === lastTime ? repeats + 1 : 0;
      const key = time + repeats / (MAX_MGP_EVENTS + 1);
      const earlier = merged.get(key);
      if (!earlier) merged.set(key, event);
      else {
        earlier.level0 |= event.level0;
        for (const channel of event.channels) earlier.channels.push(channel);
      }
    }
    start = packet.end;
  }
  const restarts = [...lastTimes].map(([board, time]) => ({ board, count: Math.floor(time / WRAP_TICKS) }));
  if (restarts.some(({ count }) => count !== restarts[0].count)) {
    const counts = restarts.map(({ board, count }) => `board ${board}: ${count}`).join(', ');
    notes.push(
      `${place}: the boards' clocks restart unequally often (${counts}). Unless a board ended early, a timestamp is corrupt, and the events after it are in pieces.`,
    );
  }
  return [...merged].sort(([one], [other]) => one - other).map(([, event]) => event);
}
