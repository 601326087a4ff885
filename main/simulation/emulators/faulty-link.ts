import type { ActiveFault } from '../../../common/setup/simulation.js';
import type { Random } from '../random.js';

/** A network's queues are finite too. */
const MAX_HELD_PACKETS = 20_000;

type PacketFault = Extract<ActiveFault, { kind: 'lost-packets' | 'delayed-packets' | 'duplicated-packets' }>;

export interface Datagram {
  source: string;
  /** Valid only during the call that it is given to. */
  bytes: Uint8Array;
  host: string;
  port: number;
}

/** Whatever its registers say, an emulator sends nothing out of this computer. */
function isOnLoopback({ host, port }: Datagram): boolean {
  return host.startsWith('127.') && port > 0;
}

/** The network between the board and the engine, which loses, delays and repeats packets when told to. */
export class FaultyLink {
  isCut = false;
  private faults: readonly ActiveFault[] = [];
  private readonly affected = new WeakMap<PacketFault, number>();
  private readonly timers = new Set<NodeJS.Timeout>();

  constructor(
    private readonly transmit: (datagram: Datagram) => void,
    private readonly random: Random,
  ) {}

  setFaults(faults: readonly ActiveFault[]): void {
    this.faults = faults;
  }

  /** What a source's packet number looks like by the time that it is in the packet. */
  sequenceOf(source: string, sequence: number): number {
    let seen = sequence;
    for (const fault of this.faults) {
      if (fault.kind !== 'stuck-sequence-bit' || (fault.source ?? source) !== source) continue;
      seen = ((seen & ~(1 << fault.bit)) | (fault.value << fault.bit)) >>> 0;
    }
    return seen;
  }

  /** False if the packet will never arrive. */
  send(datagram: Datagram, isLastOfRun: boolean): boolean {
    if (this.isCut || !isOnLoopback(datagram)) return false;
    let copies = 1;
    let delayS = 0;
    for (const fault of this.faults) {
      if ('source' in fault && (fault.source ?? datagram.source) !== datagram.source) continue;
      if (fault.kind === 'lost-packets' && this.strikes(fault)) return false;
      if (fault.kind === 'duplicated-packets' && this.strikes(fault)) copies++;
      if (fault.kind === 'delayed-packets' && this.strikes(fault)) delayS += fault.delayS;
      if (fault.kind === 'held-block' && isLastOfRun) delayS += fault.delayS;
    }
    if (delayS > 0 && this.timers.size >= MAX_HELD_PACKETS) return false;
    for (; copies > 0; copies--) {
      if (delayS > 0) this.hold(datagram, delayS);
      else this.transmit(datagram);
    }
    return true;
  }

  close(): void {
    for (const timer of this.timers) clearTimeout(timer);
    this.timers.clear();
  }

  private strikes(fault: PacketFault): boolean {
    if (fault.packets === undefined) return this.random.uniform() < fault.share;
    const before = this.affected.get(fault) ?? 0;
    this.affected.set(fault, before + 1);
    return before < fault.packets;
  }

  private hold(datagram: Datagram, delayS: number): void {
    const copy = { ...datagram, bytes: new Uint8Array(datagram.bytes) };
    const timer = setTimeout(() => {
      this.timers.delete(timer);
      this.transmit(copy);
    }, 1000 * delayS);
    this.timers.add(timer);
  }
}
