import { Fifo } from '../../runtime/fifo.js';
import type { UserDecoder } from './decoders/user-decoder.js';
import { encodeEvent, type EudaqEvent, FLAG, nameHash } from './event.js';
import type { EventPart, SentEvent } from './event-part.js';
import type { EventSource } from './event-source.js';
import { RunBuilder } from './run-builder.js';
import { OWN_CONTAINER } from './splitter.js';

const CONTAINER = { description: OWN_CONTAINER, stream: nameHash('DataCollector.beamdesk') };
/** Nobody watches an export, so it waits longer than live tracking does. */
const MIN_PATIENCE_S = 20;

/**
 * Gathers events by trigger, and writes each trigger as a collector would. An event of no trigger is written alone, in its
 * place among its producer's others, since a decoder may need them in order.
 */
export class Collector {
  private written = 0;
  private readonly builder: RunBuilder;
  private readonly open = new Map<number, SentEvent[]>();
  private writtenBefore = 0;
  /** By source, from the first that has not been written. */
  private readonly queues: (Fifo<SentEvent> | undefined)[] = [];
  private sentCount = 0;

  constructor(
    source: EventSource,
    scripts: UserDecoder[],
    private readonly run: number,
    private readonly write: (bytes: Uint8Array) => void,
  ) {
    const building = { ...source.building, patienceS: Math.max(MIN_PATIENCE_S, source.building.patienceS) };
    // An event that spans several triggers is written once, with the first.
    this.builder = new RunBuilder(
      { ...source, building },
      ({ sent }, triggers) => sent && this.assign(sent, triggers.at(0)),
      {
        scripts,
        runsScripts: 'needed',
        keep: (bytes, part) => this.keep(bytes, part),
      },
    );
  }

  add(event: EudaqEvent, source: number, arrivalMs: number): void {
    this.builder.add(event, source, arrivalMs);
    this.writeBefore(this.builder.completeBefore);
  }

  finish(): void {
    this.builder.finish();
    this.writeBefore(Infinity);
  }

  private keep(bytes: Uint8Array, { source, type, stream, occurrence }: EventPart): SentEvent {
    const kind = `${type} ${stream} ${occurrence}`;
    const sent: SentEvent = {
      bytes: new Uint8Array(bytes),
      index: this.sentCount++,
      source,
      stream,
      kind,
      state: 'held',
    };
    (this.queues[source] ??= new Fifo()).push(sent);
    return sent;
  }

  private assign(sent: SentEvent, trigger: number | undefined): void {
    if (trigger === undefined) {
      sent.state = 'loose';
      this.writeLoose(sent.source);
    } else if (trigger < this.writtenBefore) this.writeTogether([sent], trigger);
    else this.open.set(trigger, [...(this.open.get(trigger) ?? []), sent]);
  }

  private writeBefore(end: number): void {
    const { open, writtenBefore } = this;
    if (end <= writtenBefore) return;
    const due =
      end - writtenBefore < open.size
        ? Array.from({ length: end - writtenBefore }, (_, index) => writtenBefore + index)
        : [...open.keys()].filter((trigger) => trigger < end).sort((a, b) => a - b);
    for (const trigger of due) {
      const events = open.get(trigger);
      if (events) this.writeTrigger(events, trigger);
      open.delete(trigger);
    }
    this.writtenBefore = end;
  }

  /** A reader takes two events of a kind in one container for two senders', so a producer's second needs another. */
  private writeTrigger(events: SentEvent[], trigger: number): void {
    let together: SentEvent[] = [];
    for (const event of events.sort((a, b) => a.index - b.index)) {
      const own = together.filter(({ source }) => source === event.source);
      if (own.some(({ kind }) => kind === event.kind) || (own.length > 0 && this.followsLoose(event))) {
        this.writeTogether(together, trigger);
        together = [];
      }
      together.push(event);
    }
    this.writeTogether(together, trigger);
  }

  private followsLoose(event: SentEvent): boolean {
    const queue = this.queues[event.source]!;
    for (let at = 0; queue.at(at) !== event; at++) if (queue.at(at).state === 'loose') return true;
    return false;
  }

  private writeTogether(events: SentEvent[], trigger: number): void {
    this.writeContainer(events, trigger);
    for (const event of events) event.state = 'written';
    for (const { source } of events) this.writeLoose(source);
  }

  /** Those that no earlier event of their producer's holds up. */
  private writeLoose(source: number): void {
    const queue = this.queues[source]!;
    for (; queue.first && queue.first.state !== 'held'; queue.shift()) {
      if (queue.first.state === 'loose') this.writeContainer([queue.first], undefined);
    }
  }

  private writeContainer(events: SentEvent[], trigger: number | undefined): void {
    const subEvents = events.sort((a, b) => a.stream - b.stream).map(({ bytes }) => bytes);
    const { run } = this;
    this.write(encodeEvent({ ...CONTAINER, flags: FLAG.container, run, counter: this.written++, trigger, subEvents }));
  }
}
