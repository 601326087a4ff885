import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { AlarmCondition } from '../../../common/devices/devices.js';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { DataLink } from '../data-link.js';
import type { LinkFormat, PacketIdentity } from '../../formats/link-format.js';
import { nowMs } from '../../runtime/clock.js';
import { collectAllGarbage, DatagramGarbage } from '../../runtime/garbage.js';
import { loadDefault } from '../../runtime/load-default.js';
import { PacketRing } from '../rings/packet-ring.js';
import type { Inlet, Intake, OpenInlet } from './inlet.js';
import { SequenceAccount } from './sequence-account.js';

/** Linux grants at most net.core.rmem_max; macOS refuses what is too much. */
const SOCKET_BUFFER_BYTES = [2 ** 26, 2 ** 22];
const DRAIN_POLL_MS = 2;

/** In the recording ring, a packet's link number carries its source's place among all sources from this bit up. */
export const SOURCE_SHIFT = 16;

export interface ReceivedSource {
  received: number;
  missing: number;
  overtaken?: number;
  duplicates: number;
  reusedNumbers: number;
  stuckBit: number | null;
  otherRun: number;
  hits: number;
  /** Found no room in the recording ring. */
  overflowed: number;
}

export interface ReceiverReport {
  /** In the order of the links and their sources. */
  sources: ReceivedSource[];
  malformedPackets: number;
  /** Those of the source that has sent most; 0 if the packets do not state them. */
  events: number;
  /** From the first packet's arrival to the last's. */
  spanS: number;
  /** What inlets have found wrong. */
  conditions: AlarmCondition[];
}

interface ReceivedRun {
  run: number;
  recording: PacketRing | undefined;
  analysis: PacketRing;
  sources: { sequence: SequenceAccount; hits: number; events: number; overflowed: number }[];
  firstArrivalMs: number;
  lastArrivalMs: number;
}

function unbindable({ device, host, port }: Pick<DataLink, 'device' | 'host' | 'port'>, error: unknown): InputError {
  const problem = `its data cannot be received on ${host}:${port} (${messageOf(error)})`;
  return new InputError(`device "${device}"`, problem, 'Choose a free port, and an address of this machine');
}

/** Stamps packets, accounts for them and copies them into the rings. What strays in between runs counts in the next. */
export class Receiver {
  private names: string[] = [];
  private readonly ownNames: string[] = [];
  private active: ReceivedRun | undefined;
  private otherRun: number[] = [];
  private malformedPackets = 0;
  private garbage: DatagramGarbage | undefined;
  private last: ReceiverReport = { sources: [], malformedPackets: 0, events: 0, spanS: 0, conditions: [] };
  private readonly inlets: Inlet[] = [];
  private readonly identity: PacketIdentity = { source: 0, run: 0, sequence: 0, hits: 0 };

  /** Listens to the links numbered in `own`, and returns their ports by device. */
  async listen(links: DataLink[], own = [...links.keys()]): Promise<Record<string, number>> {
    const ports: Record<string, number> = {};
    for (const [index, link] of links.entries()) {
      const first = this.names.push(...link.sources) - link.sources.length;
      this.otherRun = this.names.map(() => 0);
      if (!own.includes(index)) continue;
      const { transport } = link;
      ports[link.device] = await ('inlet' in transport
        ? this.openInlet(link, await loadDefault(transport.inlet), transport.options, index, first)
        : this.bind(link, await loadDefault(transport.datagrams), index, first));
      this.ownNames.push(...link.sources);
    }
    return ports;
  }

  /** Without a recording ring, packets are only analysed. */
  start(
    run: number,
    recording: SharedArrayBuffer | undefined,
    analysis: SharedArrayBuffer,
    isLowLatency = false,
  ): void {
    this.garbage = isLowLatency ? new DatagramGarbage() : undefined;
    if (isLowLatency) collectAllGarbage();
    const sources = this.names.map(() => ({ sequence: new SequenceAccount(), hits: 0, events: 0, overflowed: 0 }));
    for (const inlet of this.inlets) inlet.begin();
    this.active = {
      run,
      recording: recording && new PacketRing(recording),
      analysis: new PacketRing(analysis),
      sources,
      firstArrivalMs: Infinity,
      lastArrivalMs: -Infinity,
    };
  }

  report(): ReceiverReport {
    if (!this.active) return this.last;
    const sources = this.active.sources.map(({ sequence, hits, overflowed }, source) => {
      const { received, missing, overtaken, duplicates, reusedNumbers, stuckBit } = sequence;
      const otherRun = this.otherRun[source];
      return { received, missing, overtaken, duplicates, reusedNumbers, stuckBit, otherRun, hits, overflowed };
    });
    const conditions = this.inlets.flatMap((inlet) => inlet.conditions());
    const events = Math.max(0, ...[...this.active.sources, ...this.inlets].map((part) => part.events));
    const spanS = Math.max(0, this.active.lastArrivalMs - this.active.firstArrivalMs) / 1000;
    return { sources, malformedPackets: this.malformedPackets, events, spanS, conditions };
  }

  /** Waits until all that was sent has arrived, or the time is up. */
  async stop(sent: Record<string, number>, timeoutMs: number): Promise<void> {
    const sources = this.active?.sources ?? [];
    const endMs = nowMs() + timeoutMs;
    const isOwed = (): boolean =>
      this.ownNames.some((name) => sources[this.names.indexOf(name)]?.sequence.received < sent[name]);
    do await sleep(DRAIN_POLL_MS);
    while (isOwed() && nowMs() < endMs);
    for (const inlet of this.inlets) inlet.end();
    this.last = this.report();
    this.active = undefined;
    this.otherRun.fill(0);
    this.malformedPackets = 0;
  }

  private async openInlet(
    given: DataLink,
    open: OpenInlet,
    options: unknown,
    link: number,
    first: number,
  ): Promise<number> {
    const intake: Intake = {
      take: (bytes, source) => {
        this.identity.hits = 0;
        this.take(bytes, link, first + source, true);
      },
      stray: (source) => this.otherRun[first + source]++,
      fill: () => ({ recording: this.active?.recording?.fill ?? 0, analysis: this.active?.analysis.fill ?? 0 }),
    };
    const inlet = await open({ host: given.host, port: given.port }, options, intake).catch((error: unknown) => {
      throw unbindable(given, error);
    });
    this.inlets.push(inlet);
    return inlet.port;
  }

  private async bind(
    { device, host, port, sources, isUncounted }: DataLink,
    linkFormat: LinkFormat,
    link: number,
    first: number,
  ): Promise<number> {
    // A device that takes no commands knows neither the run's number nor when it began.
    const isUnnumbered = linkFormat.isUnnumbered ?? isUncounted;
    const { identity } = this;
    const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4', (bytes) => {
      if (!linkFormat.inspect(bytes, identity) || identity.source >= sources.length) this.malformedPackets++;
      else this.take(bytes, link, first + identity.source, isUnnumbered, linkFormat.countEvents?.(bytes));
    });
    try {
      await once(socket.bind(port, host), 'listening');
    } catch (error) {
      throw unbindable({ device, host, port }, error);
    }
    // A datagram that could not be read shows as a gap.
    socket.on('error', () => this.malformedPackets++);
    for (const bytes of SOCKET_BUFFER_BYTES) {
      try {
        socket.setRecvBufferSize(bytes);
        break;
      } catch {
        continue;
      }
    }
    return socket.address().port;
  }

  private take(bytes: Uint8Array, link: number, source: number, isUnnumbered = false, events = 0): void {
    const { active, identity } = this;
    if (!active || (!isUnnumbered && active.run !== identity.run)) {
      this.otherRun[source]++;
      return;
    }
    const account = active.sources[source];
    if (isUnnumbered) account.sequence.received++;
    else if (!account.sequence.admit(identity.sequence, crc32(bytes))) return;
    account.hits += identity.hits;
    account.events += events;
    const arrivalMs = (active.lastArrivalMs = active.analysis.stamp());
    active.firstArrivalMs = Math.min(active.firstArrivalMs, arrivalMs);
    if (active.recording?.offer(bytes, link | (source << SOURCE_SHIFT), arrivalMs) === false) account.overflowed++;
    active.analysis.offer(bytes, link, arrivalMs);
    this.garbage?.add(bytes.length);
  }
}
