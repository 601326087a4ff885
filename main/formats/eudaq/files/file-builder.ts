import { basename } from 'node:path';
import { InputError } from '../../../../common/text/errors.js';
import type { HitReading } from '../../hit-format.js';
import { EventPart, MARK, MAX_STREAMS } from '../event-part.js';
import { quoted } from '../../input-file.js';
import { planesIn } from '../missing-events.js';
import { Remarks } from '../remarks.js';
import { faultsOf, type Stream } from '../stream.js';
import { Synchroniser } from '../synchroniser.js';
import { TriggerTally } from '../trigger-tally.js';
import { loadPart } from './part-table.js';
import { hitsIn, type Piece } from './piece-decoder.js';
import { RunClock } from './run-clock.js';
import { StreamSource } from './stream-source.js';

/** Builds the decoded pieces of files, in order, into a source for each stream. Runs follow each other. */
export class FileBuilder {
  private readonly part = new EventPart();
  private readonly remarks = new Remarks();
  private readonly tally = new TriggerTally();
  private readonly runClock = new RunClock();
  private readonly sources = new Map<string, StreamSource>();
  /** By the index of their stream in the current run. */
  private ofRun: (StreamSource | undefined)[] = [];
  private synchroniser: Synchroniser;
  /** By type and stream: the description of those that have failed every time so far, and null for the others. */
  private readonly unreadable = new Map<string, string | null>();
  private firstTrigger = 0;
  private path = '';

  constructor(private readonly reading: HitReading) {
    this.synchroniser = this.newSynchroniser();
  }

  add(piece: Piece): void {
    const { part, synchroniser } = this;
    const { table, partCount } = piece;
    this.path = piece.path;
    part.bytes = piece.bytes;
    part.hits = hitsIn(piece);
    for (let row = 0; row < partCount; row++) {
      loadPart(part, table, row);
      if (!this.reading.planes.geometry) this.noteOutcome(part);
      synchroniser.add(part);
    }
    this.remarks.merge(piece.remarks);
    for (const tally of piece.tallies) this.tally.merge(tally);
  }

  /** Its notes name `path`. */
  endRun(path: string): void {
    const { synchroniser, firstTrigger } = this;
    synchroniser.finish();
    this.firstTrigger += synchroniser.latest + 1;
    for (const stream of synchroniser.streams.all)
      this.sourceOf(stream).endRun(stream, firstTrigger, this.firstTrigger);
    this.reading.notes.push(...stepNotes(synchroniser, this.reading).map((note) => `${path}: ${note}`));
    this.remarks.merge(synchroniser.streams.sharedPlanes(this.reading.planes.planes));
    this.runClock.endRun();
    this.ofRun = [];
    this.synchroniser = this.newSynchroniser();
  }

  /** `decodablePlanes` is the set of those that any decoder serves. */
  finish(decodablePlanes: number): void {
    const { reading, firstTrigger } = this;
    // Streams may share a decoder. A plane is the most complete one's among those that have, or else could have, its hits.
    const fullestFirst = [...this.sources.values()].sort((a, b) => b.eventCount - a.eventCount);
    const ownerOf = (plane: number): StreamSource | undefined =>
      fullestFirst.find(({ hitPlanes }) => hitPlanes & (1 << plane)) ??
      fullestFirst.find(({ servedPlanes }) => servedPlanes & (1 << plane));
    const planesOf = (owner?: StreamSource): number[] =>
      planesIn(decodablePlanes).filter((at) => ownerOf(at) === owner);
    for (const source of this.sources.values()) source.finish(planesOf(source), firstTrigger);
    const unsent = planesOf(undefined);
    // Once a path is known, some event has been read.
    const hasNoData = this.path !== '' && this.sources.size === 0;
    if (hasNoData) reading.notes.push(`${this.path} has only status events and markers of the run, and no data.`);
    if (unsent.length > 0 || hasNoData) {
      // Their producer has sent nothing, which is no inefficiency.
      const { gaps } = reading.openSource(this.path, 'triggered');
      for (const plane of unsent) gaps.push([plane, -Infinity, Infinity]);
    }
    if (this.runClock.shiftNs > 0) reading.notes.push("The runs' clocks began anew, so their times are counted on.");
    reading.notes.push(...this.tally.notes(), ...this.remarks.notes());
    for (const description of new Set(this.unreadable.values())) {
      if (description === null) continue;
      const problem = `none of a producer's events of the kind ${quoted(description)} can be decoded`;
      reading.damage.push(new InputError(this.path, problem, 'The notes say why'));
    }
  }

  /** An analysis goes on with the other streams, but a file that is only inspected is not sound without this one. */
  private noteOutcome(part: EventPart): void {
    if (!part.has(MARK.decoded | MARK.failed) || part.has(MARK.idle | MARK.tentative)) return;
    const key = `${part.type} ${part.stream}`;
    if (part.has(MARK.decoded)) this.unreadable.set(key, null);
    else if (!this.unreadable.has(key) && this.unreadable.size < MAX_STREAMS)
      this.unreadable.set(key, part.description);
  }

  private newSynchroniser(): Synchroniser {
    const { building, planes } = this.reading;
    const otherNamesOf = ({ servedPlanes }: EventPart): string[] => [
      ...planesIn(servedPlanes).map((plane) => planes.planes[plane].name),
      this.path,
      basename(this.path),
    ];
    return new Synchroniser(
      building,
      (part, triggers, stream) => stream && this.sourceOf(stream).take(part, triggers, stream, this.firstTrigger),
      { isOfFile: true, otherNamesOf },
    );
  }

  private sourceOf(stream: Stream): StreamSource {
    const known = this.ofRun[stream.index];
    if (known) return known;
    const key = Object.values(stream.key).join();
    const source = this.sources.get(key) ?? new StreamSource(this.reading, this.path, stream.name, this.runClock);
    this.sources.set(key, source);
    return (this.ofRun[stream.index] = source);
  }
}

/** A stream that only begins or ends elsewhere may count differently, and lack nothing. */
function stepNotes(synchroniser: Synchroniser, { building }: HitReading): string[] {
  const faults = synchroniser.accounts().flatMap((account) => {
    const found = faultsOf({ ...account, behind: 0 });
    return found.length > 0 ? `${account.name} ${found.join(', and ')}. Its planes lack hits there.` : [];
  });
  const numbered = synchroniser.streams.all.filter(
    ({ counter, owesNoEvents }) => counter.admitted > 0 && !owesNoEvents,
  );
  const rangeOf = ({ counter }: Stream): string =>
    `${counter.first} to ${Math.min(counter.latest, synchroniser.latest)}`;
  const leader =
    numbered.find(({ isReference }) => isReference) ??
    numbered.toSorted((a, b) => b.counter.admitted - a.counter.admitted)[0];
  const ranges = numbered
    .filter((stream) => rangeOf(stream) !== rangeOf(leader))
    .map((stream) => {
      const [name, offset] = [
        stream.name.includes(' ') ? `"${stream.name}"` : stream.name,
        leader.counter.first - stream.counter.first,
      ];
      const isShifted = offset === leader.counter.latest - stream.counter.latest;
      const advice =
        isShifted && Object.keys(building.triggerOffsets).length === 0
          ? ` If these are the same triggers, add --trigger-offset ${name}=${offset}.`
          : '';
      return `${stream.name} numbers its triggers from ${rangeOf(stream)}, and ${leader.name} from ${rangeOf(leader)}.${advice}`;
    });
  return [...faults, ...ranges];
}
