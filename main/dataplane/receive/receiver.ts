import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { AlarmCondition } from '../../../common/devices/devices.js';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { LinkFormat } from '../../formats/link-format.js';
import { nowMs } from '../../runtime/clock.js';
import { ownThreadIds } from '../../runtime/cores.js';
import { collectAllGarbage } from '../../runtime/garbage.js';
import { loadDefault } from '../../runtime/load-default.js';
import type { DataLink } from '../data-link.js';
import { LinkRings } from '../rings/link-rings.js';
import { hasNativeSockets } from '../sockets/native-socket.js';
import type { Inlet, Intake, OpenInlet } from './inlet.js';
import { LinkIntake, type ReceivedSource } from './link-intake.js';
import { bindPortably, type LinkSocket, NativeLinkSocket, readRounds } from './link-socket.js';
import { warmUpReceiving } from './warm-up.js';

const DRAIN_POLL_MS = 2;
/** A busy-waiting thread lets the event loop turn after this many rounds of its sockets, a few milliseconds. */
const ROUNDS_PER_TURN = 8192;

export interface ReceiverTask {
  run: number;
  /** Of the `LinkRings`. */
  rings: SharedArrayBuffer;
  /** Otherwise packets are only analysed. */
  isRecorded: boolean;
  /** Waking a thread takes longer than a short deadline allows. */
  isBusyWaiting?: boolean;
}

export interface LinkReport {
  sources: ReceivedSource[];
  /** Datagrams that the kernel has dropped during the run, where it tells. */
  socketDrops?: number;
}

export interface ThreadReport {
  /** By link. Those of other threads are null. */
  links: (LinkReport | null)[];
  malformedPackets: number;
  /** Those of the source that has sent most; 0 if the packets do not state them. */
  events: number;
  /** From the first packet's arrival to the last's. */
  spanS: number;
  /** What inlets have found wrong. */
  conditions: AlarmCondition[];
}

interface OwnLink {
  intake: LinkIntake;
  socket?: LinkSocket;
  inlet?: Inlet;
  dropsBefore?: number;
}

function unbindable({ device, host, port }: DataLink, error: unknown): InputError {
  const problem = `its data cannot be received on ${host}:${port} (${messageOf(error)})`;
  return new InputError(`device "${device}"`, problem, 'Choose a free port, and an address of this machine');
}

/** Receives some of the links, each into its own ring. */
export class Receiver {
  private readonly links: OwnLink[] = [];
  private task: ReceiverTask | undefined;
  private readonly keptFromWarmUp: object[] = [];
  private last: ThreadReport = { links: [], malformedPackets: 0, events: 0, spanS: 0, conditions: [] };

  /** Listens to the links numbered in `own`, and returns their ports by device. */
  async listen(links: DataLink[], own = [...links.keys()]): Promise<Record<string, number>> {
    const ports: Record<string, number> = {};
    for (const number of own) {
      const link = links[number];
      const { transport } = link;
      const firstSource = links.slice(0, number).flatMap(({ sources }) => sources).length;
      const format = 'inlet' in transport ? undefined : await loadDefault<LinkFormat>(transport.datagrams);
      const openInlet = 'inlet' in transport ? await loadDefault<OpenInlet>(transport.inlet) : undefined;
      const intake = new LinkIntake(link, number, firstSource, format);
      const address = { host: link.host, port: link.port };
      const opened: OwnLink = { intake };
      try {
        if ('inlet' in transport) opened.inlet = await openInlet?.(address, transport.options, inletIntake(intake));
        else if (hasNativeSockets()) opened.socket = await NativeLinkSocket.bind(address, intake);
        else opened.socket = await bindPortably(address, intake);
      } catch (error) {
        throw unbindable(link, error);
      }
      this.links.push(opened);
      ports[link.device] = (opened.inlet ?? opened.socket)!.port;
    }
    return ports;
  }

  /** With a made-up packet, before `start`. The sockets go unread meanwhile. */
  async warmUp(packet: Uint8Array, isRecorded: boolean): Promise<void> {
    const { format } = this.links.at(0)?.intake ?? {};
    if (format && this.nativeSockets.length > 0)
      this.keptFromWarmUp.push(await warmUpReceiving(packet, format, isRecorded));
    collectAllGarbage();
  }

  /** Returns its thread's number if it busy-waits. */
  start(task: ReceiverTask): number[] {
    const sockets = this.nativeSockets;
    // Boards that take no commands send all the time. What came before the run is not its data, nor its loss.
    for (const socket of sockets) socket.readBacklog();
    const rings = new LinkRings(task.rings);
    for (const link of this.links) {
      link.dropsBefore = link.socket?.drops();
      link.inlet?.begin();
      link.intake.begin(task.run, rings, task.isRecorded);
    }
    this.task = task;
    this.keptFromWarmUp.length = 0;
    if (!task.isBusyWaiting || sockets.length === 0 || sockets.length < this.links.length) return [];
    void this.busyWait(task, sockets);
    return ownThreadIds();
  }

  report(): ThreadReport {
    if (!this.task) return this.last;
    const intakes = this.links.map(({ intake }) => intake);
    const inlets = this.links.flatMap(({ inlet }) => inlet ?? []);
    const links: ThreadReport['links'] = [];
    for (const { intake, socket, dropsBefore } of this.links) {
      const socketDrops = dropsBefore === undefined ? undefined : socket!.drops()! - dropsBefore;
      links[intake.number] = { sources: intake.report(), socketDrops };
    }
    const firstMs = Math.min(...intakes.map(({ firstArrivalMs }) => firstArrivalMs));
    const lastMs = Math.max(...intakes.map(({ lastArrivalMs }) => lastArrivalMs));
    return {
      links: Array.from(links, (link) => link ?? null),
      malformedPackets: intakes.reduce((sum, { malformedPackets }) => sum + malformedPackets, 0),
      events: Math.max(0, ...[...intakes, ...inlets].map(({ events }) => events)),
      spanS: Math.max(0, lastMs - firstMs) / 1000,
      conditions: inlets.flatMap((inlet) => inlet.conditions()),
    };
  }

  /** Waits until all that was sent has arrived, or the time is up. */
  async stop(sent: Record<string, number>, timeoutMs: number): Promise<void> {
    const endMs = nowMs() + timeoutMs;
    const isOwed = ({ intake }: OwnLink): boolean =>
      intake.report().some(({ received }, source) => received < sent[intake.link.sources[source]]);
    do await sleep(DRAIN_POLL_MS);
    while (this.task && this.links.some(isOwed) && nowMs() < endMs);
    for (const { inlet } of this.links) inlet?.end();
    this.last = this.report();
    this.task = undefined;
    for (const { intake } of this.links) intake.end();
  }

  private get nativeSockets(): NativeLinkSocket[] {
    return this.links.flatMap(({ socket }) => (socket instanceof NativeLinkSocket ? socket : []));
  }

  /** For the whole run, so that the first packets of a spill find the thread awake. */
  private async busyWait(task: ReceiverTask, sockets: NativeLinkSocket[]): Promise<void> {
    for (const socket of sockets) socket.watch(false);
    while (this.task === task) {
      readRounds(sockets, ROUNDS_PER_TURN);
      await nextTurn();
    }
    for (const socket of sockets) socket.watch(true);
  }
}

function inletIntake(intake: LinkIntake): Intake {
  return {
    take: (bytes, source) => intake.take(bytes, NaN, source),
    stray: (source) => intake.stray(source),
    fill: () => ({
      recording: intake.writer?.queues.recording.fill ?? 0,
      analysis: intake.writer?.queues.analysis.fill ?? 0,
    }),
  };
}
