import type { StageAccount } from '../../common/trigger/trigger.js';
import { EVENT_LINK_HEADER_BYTES, type EventLinkHeader, readEventLinkHeader } from '../formats/event-link.js';
import type { Packet } from '../dataplane/rings/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch, Pipeline } from '../dataplane/pipeline.js';

/** The same pipeline, reading its packets from the datagrams of `event-source` devices. */
export function overEventLink(pipeline: Pipeline): Pipeline {
  return {
    name: pipeline.name,
    histograms: pipeline.histograms,
    maxInputWords: (maxEvents) => pipeline.maxInputWords(maxEvents),
    createBuilder: (histograms) => new EventLinkBuilder(pipeline.createBuilder(histograms)),
    createGpuProgram: () => pipeline.createGpuProgram(),
    createCpuKernel: () => pipeline.createCpuKernel(),
  };
}

interface Assembly {
  bytes: Uint8Array;
  length: number;
  parts: number;
  nextSequence: number;
  arrivalMs: number;
}

/** Strips the link's headers and joins parts. A packet that lacks a part, or whose parts are out of order, is counted. */
class EventLinkBuilder implements EventBuilder {
  private readonly header: EventLinkHeader = { source: 0, run: 0, sequence: 0, hits: 0, part: 0, parts: 0 };
  /** By link. */
  private readonly assemblies: Assembly[] = [];
  private received = 0;
  private passed = 0;
  private readonly dropped = { malformed: 0, 'another part is missing': 0 };

  constructor(private readonly inner: EventBuilder) {}

  get isFull(): boolean {
    return this.inner.isFull;
  }

  open(batch: OpenBatch): void {
    this.inner.open(batch);
  }

  accept({ bytes, link, arrivalMs }: Packet): void {
    const { header } = this;
    this.received++;
    if (!readEventLinkHeader(bytes, header)) return void this.dropped.malformed++;
    const payload = bytes.subarray(EVENT_LINK_HEADER_BYTES);
    const assembly = (this.assemblies[link] ??= {
      bytes: new Uint8Array(0),
      length: 0,
      parts: 0,
      nextSequence: 0,
      arrivalMs,
    });
    if (header.part !== assembly.parts || header.sequence !== assembly.nextSequence) this.abandon(assembly);
    if (header.part !== assembly.parts) return void this.dropped['another part is missing']++;
    if (header.parts === 1) {
      this.passed++;
      return this.inner.accept({ bytes: payload, link, arrivalMs });
    }
    if (assembly.parts++ === 0) assembly.arrivalMs = arrivalMs;
    assembly.nextSequence = (header.sequence + 1) >>> 0;
    append(assembly, payload);
    if (assembly.parts < header.parts) return;
    this.inner.accept({ bytes: assembly.bytes.subarray(0, assembly.length), link, arrivalMs: assembly.arrivalMs });
    this.passed += assembly.parts;
    assembly.parts = assembly.length = 0;
  }

  idle(nowMs: number): void {
    this.inner.idle?.(nowMs);
  }

  endOfData(): void {
    this.assemblies.forEach((assembly) => this.abandon(assembly));
    this.inner.endOfData?.();
  }

  close(): BatchShape {
    return this.inner.close();
  }

  accounts(): StageAccount[] {
    const { received, passed, dropped } = this;
    const waiting = this.assemblies.reduce((sum, { parts }) => sum + parts, 0);
    const own = { stage: 'event link', unit: 'datagrams', received, passed, waiting, dropped: { ...dropped } };
    return [own, ...this.inner.accounts()];
  }

  private abandon(assembly: Assembly): void {
    this.dropped['another part is missing'] += assembly.parts;
    assembly.parts = assembly.length = 0;
  }
}

function append(assembly: Assembly, payload: Uint8Array): void {
  const length = assembly.length + payload.length;
  if (length > assembly.bytes.length) {
    const larger = new Uint8Array(2 * length);
    larger.set(assembly.bytes);
    assembly.bytes = larger;
  }
  assembly.bytes.set(payload, assembly.length);
  assembly.length = length;
}
