import { InputError } from '../../../common/text/errors.js';
import { eudaqDeviceOf } from '../../../common/eudaq/eudaq.js';
import { notingDamage, readPackets, readRunHeader } from '../raw/read-run.js';
import { loadUserDecoders, type UserDecoder } from './decoders/user-decoder.js';
import { encodeEvent, type EudaqEvent, FLAG, nameHash } from './event.js';
import { decoderSourcesOf, type EventSource, eventSourceOf, parseEventPacket } from './event-source.js';
import { MalformedBytes } from './fields.js';
import { RunBuilder } from './run-builder.js';
import { OWN_CONTAINER } from './splitter.js';
import type { OnAssigned } from './stream.js';

const CONTAINER = { description: OWN_CONTAINER, stream: nameHash('DataCollector.beamdesk') };
/** Nobody watches an export, so it waits longer than live tracking does. */
const MIN_PATIENCE_S = 20;

interface SentEvent {
  stream: number;
  bytes: Uint8Array;
}

/** Gathers events by trigger, and writes each trigger as a collector would. */
class Collector {
  private written = 0;
  private readonly builder: RunBuilder;
  private readonly open = new Map<number, SentEvent[]>();
  private writtenBefore = 0;
  /** Events of no trigger, such as the markers of a run. Each is written alone. */
  private readonly loose: SentEvent[] = [];

  constructor(
    source: EventSource,
    scripts: UserDecoder[],
    private readonly run: number,
    private readonly write: (bytes: Uint8Array) => void,
  ) {
    const building = { ...source.building, patienceS: Math.max(MIN_PATIENCE_S, source.building.patienceS) };
    // An event that spans several triggers is written once, with the first.
    const onAssigned: OnAssigned = ({ asSent, stream }, [trigger]: readonly (number | undefined)[]) => {
      if (!asSent) return;
      const event = { stream, bytes: new Uint8Array(asSent) };
      if (trigger === undefined) this.loose.push(event);
      else if (trigger < this.writtenBefore) this.writeContainer([event], trigger);
      else this.open.set(trigger, [...(this.open.get(trigger) ?? []), event]);
    };
    const options = { scripts, runsScripts: 'needed', isForExport: true } as const;
    this.builder = new RunBuilder({ ...source, building }, onAssigned, options);
  }

  add(event: EudaqEvent, source: number, arrivalMs: number): void {
    this.builder.add(event, source, arrivalMs);
    this.writeBefore(this.builder.completeBefore);
  }

  finish(): void {
    this.builder.finish();
    this.writeBefore(Infinity);
  }

  private writeBefore(end: number): void {
    for (const event of this.loose.splice(0)) this.writeContainer([event], undefined);
    const { open, writtenBefore } = this;
    if (end <= writtenBefore) return;
    const due =
      end - writtenBefore < open.size
        ? Array.from({ length: end - writtenBefore }, (_, index) => writtenBefore + index)
        : [...open.keys()].filter((trigger) => trigger < end).sort((a, b) => a - b);
    for (const trigger of due) {
      const events = open.get(trigger);
      if (events) this.writeContainer(events, trigger);
      open.delete(trigger);
    }
    this.writtenBefore = end;
  }

  private writeContainer(events: SentEvent[], trigger: number | undefined): void {
    const subEvents = events.sort((a, b) => a.stream - b.stream).map(({ bytes }) => bytes);
    const { run } = this;
    this.write(encodeEvent({ ...CONTAINER, flags: FLAG.container, run, counter: this.written++, trigger, subEvents }));
  }
}

/** Writes a recorded run as an EUDAQ2 `.raw` file. Returns what the user should know. */
export function exportEudaqRun(rawPath: string, write: (bytes: Uint8Array) => void): string[] {
  const { run, setup } = readRunHeader(rawPath);
  const device = eudaqDeviceOf(setup);
  if (!device) throw new InputError(`run ${run}`, 'it was not taken from EUDAQ2 producers', 'Export its hits instead');
  const source = eventSourceOf(device, setup);
  const collector = new Collector(
    source,
    source.isRelayed ? [] : loadUserDecoders(decoderSourcesOf(device, setup)),
    run,
    write,
  );
  let unreadable = 0;
  const notes: string[] = [];
  for (const { bytes, arrivalMs } of readPackets(rawPath, undefined, notingDamage(notes))) {
    try {
      const { event, source: sender } = parseEventPacket(bytes);
      if (source.isRelayed) write(event.bytes);
      else collector.add(event, sender, arrivalMs);
    } catch (error) {
      if (!(error instanceof MalformedBytes)) throw error;
      unreadable++;
    }
  }
  collector.finish();
  return unreadable > 0 ? [...notes, `${unreadable} messages that are no raw events are left out.`] : notes;
}
