import type { BuildingSettings } from '../../../common/eudaq/eudaq.js';
import { nameHash } from './event.js';
import { type EventPart, MAX_STREAMS } from './event-part.js';
import type { Remark } from './remarks.js';
import { TLU_TYPE } from './splitter.js';
import { Stream } from './stream.js';

export interface StreamNaming {
  /** The producers' names by source, where those are known. */
  senders?: readonly string[];
  /** Further names by which a time offset may be given, such as a file's. */
  otherNamesOf?: (part: EventPart) => string[];
  /** Trigger offsets, and hits that have times, are left to the joining of sources. */
  isOfFile?: boolean;
}

/** The streams of one run. Each is named after its producer if that is known, and else after its events. */
export class StreamList {
  readonly all: Stream[] = [];
  private readonly usedNames = new Set<string>();

  constructor(
    private readonly settings: BuildingSettings,
    private readonly naming: StreamNaming,
  ) {}

  find({ source, type, stream, occurrence }: EventPart): Stream | undefined {
    for (const known of this.all) {
      const { key } = known;
      if (key.type === type && key.stream === stream && key.source === source && key.occurrence === occurrence) {
        return known;
      }
    }
    return undefined;
  }

  /** Undefined if there are too many. */
  add(part: EventPart): Stream | undefined {
    const { all } = this;
    if (all.length === MAX_STREAMS) return undefined;
    const { source, type, stream, occurrence } = part;
    const { timeReference, maySkipTriggers, triggerOffsets, timeOffsetsNs } = this.settings;
    // A file does not name its producers, but their streams are numbered after them.
    const producer =
      this.naming.senders?.[source] ??
      [timeReference, ...maySkipTriggers, ...this.namesWithOffsets].find(
        (name) => name !== undefined && nameHash(`Producer.${name}`) === stream,
      );
    const description = part.description.slice(0, 60);
    const first = producer ?? description;
    const name = all.some((other) => other.name === first) ? `${first} (${all.length + 1})` : first;
    const names = [name, first, description];
    for (const used of names) this.usedNames.add(used);
    const offsetIn = (offsets: Record<string, number>, candidates: string[]): number => {
      const found = candidates.find((candidate) => Object.hasOwn(offsets, candidate));
      return found === undefined ? 0 : offsets[found];
    };
    const added = new Stream(
      all.length,
      { source, type, stream, occurrence },
      {
        name,
        maySkip: maySkipTriggers.some((skipping) => skipping === name || skipping === producer),
        mayBeReference: timeReference === undefined ? type === TLU_TYPE : names.includes(timeReference),
        triggerOffset: this.naming.isOfFile ? 0 : offsetIn(triggerOffsets, names),
        timeOffsetNs: offsetIn(timeOffsetsNs, [...names, ...(this.naming.otherNamesOf?.(part) ?? [])]),
      },
    );
    all.push(added);
    return added;
  }

  /** Of the planes that have hits of several streams. */
  sharedPlanes(planes: readonly { name: string }[]): Remark[] {
    // Only a file that is read without a geometry can have more planes than a set has bits.
    if (planes.length > 32) return [];
    return planes.flatMap(({ name }, plane): Remark[] => {
      const names = this.all.filter(({ hitPlanes }) => hitPlanes & (1 << plane)).map((stream) => stream.name);
      return names.length > 1 ? [{ kind: 'shared-plane', subject: name, count: 1, detail: names.join(' and ') }] : [];
    });
  }

  unusedOffsets(): string[] {
    return [...new Set(this.namesWithOffsets)].filter((name) => !this.usedNames.has(name));
  }

  private get namesWithOffsets(): string[] {
    return [this.settings.triggerOffsets, this.settings.timeOffsetsNs].flatMap((offsets) => Object.keys(offsets));
  }
}
