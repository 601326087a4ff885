import { setTimeout as sleep } from 'node:timers/promises';
import { VOLTAGE_DACS } from '../../../common/setup/chip.js';
import { InputError } from '../../../common/text/errors.js';
import type { AddressTable } from '../../protocols/ipbus/address-table.js';
import type { IpbusClient } from '../../protocols/ipbus/client.js';
import { fieldOf, readOf, type Transaction, writeOf } from '../../protocols/ipbus/transactions.js';
import { BOARD_MAGIC, REGISTER_MAP_VERSION } from '../../formats/mupix/registers.js';
import type { PlaneCodes, PlaneImage } from './plane-image.js';

const FLUSH_POLL_MS = 5;

/** The registers that the driver uses, and how. */
const ACCESS = {
  'board.magic': 'r',
  'board.map_version': 'r',
  'board.planes': 'r',
  'board.latch': 'w',
  'board.clock': 'r',
  'run.number': 'rw',
  'run.enable': 'rw',
  'run.busy': 'r',
  'run.planes': 'rw',
  'run.packets_sent': 'r',
  'data.host': 'rw',
  'data.port': 'rw',
  'data.max_bytes': 'rw',
  'scintillators.singles': 'r',
  'scintillators.coincidences': 'r',
  'scintillators.window': 'rw',
  'plane.select': 'w',
  'plane.link.locked': 'r',
  'plane.link.errors': 'r',
  'plane.hits': 'r',
  'plane.threshold': 'rw',
  'plane.baseline': 'rw',
  'plane.injection': 'rw',
  'plane.dacs': 'rw',
  'plane.pixels.pointer': 'w',
  'plane.pixels.data': 'w',
  'plane.pixels.checksum': 'r',
  'plane.pulser.pixel': 'w',
  'plane.pulser.period': 'w',
  'plane.pulser.count': 'rw',
};
type Path = keyof typeof ACCESS;
/** Carried out in the order written. */
export type Writes = Partial<Record<Path, number | number[]>>;

export function checkAddressTable(table: AddressTable): void {
  for (const [path, access] of Object.entries(ACCESS)) {
    const { isReadable, isWritable } = table.get(path);
    if ((access.includes('r') && !isReadable) || (access.includes('w') && !isWritable)) {
      throw new InputError(table.place, `the permission of ${path} is too narrow`, `Give it "${access}"`);
    }
  }
}

export interface PlaneState extends PlaneCodes {
  isLocked: boolean;
  linkErrors: number;
  hits: number;
}

export interface BoardState {
  clockNs: bigint;
  /** Undefined between runs. */
  run: number | undefined;
  singles: number[];
  coincidences: number;
  windowNs: number;
}

/** The register map, in the telescope's terms. Keeps no state. */
export class ReadoutBoard {
  constructor(
    private readonly client: IpbusClient,
    private readonly table: AddressTable,
  ) {}

  /** Returns the number of sensor ports. */
  async identify(): Promise<number> {
    const [[magic], [version], [ports]] = await this.access({}, ['board.magic', 'board.map_version', 'board.planes']);
    if (magic !== BOARD_MAGIC) throw new Error(`This is no MuPix readout: board.magic reads 0x${magic.toString(16)}`);
    if (version !== REGISTER_MAP_VERSION) {
      throw new Error(`The firmware has register map ${version}, but this release needs ${REGISTER_MAP_VERSION}`);
    }
    return ports;
  }

  /** Latches the planes' counters too. */
  async latch(): Promise<BoardState> {
    const [[low, high], [enable], [run], singles, [coincidences], [windowNs]] = await this.access(
      { 'board.latch': 1 },
      [
        ['board.clock', 2],
        'run.enable',
        'run.number',
        ['scintillators.singles', 2],
        'scintillators.coincidences',
        'scintillators.window',
      ],
    );
    return {
      clockNs: (BigInt(high) << 32n) | BigInt(low),
      run: enable ? run : undefined,
      singles,
      coincidences,
      windowNs,
    };
  }

  async readPlane(port: number, dacCount: number): Promise<PlaneState> {
    const [dacs, ...words] = await this.access({ 'plane.select': port }, [
      ['plane.dacs', dacCount],
      'plane.threshold',
      'plane.baseline',
      'plane.injection',
      'plane.pixels.checksum',
      'plane.link.locked',
      'plane.link.errors',
      'plane.hits',
    ]);
    const [threshold, baseline, injection, pixelChecksum, locked, linkErrors, hits] = words.flat();
    return { dacs, threshold, baseline, injection, pixelChecksum, isLocked: locked === 1, linkErrors, hits };
  }

  /** Writes what differs from `held`; without it, everything. Masks go first, so that no masked pixel gets to fire. */
  async writePlane(port: number, image: PlaneImage, held?: PlaneCodes): Promise<void> {
    const writes: Writes = { 'plane.select': port };
    if (held?.pixelChecksum !== image.pixelChecksum) {
      writes['plane.pixels.pointer'] = 0;
      writes['plane.pixels.data'] = image.pixelWords;
    }
    if (image.dacs.some((code, index) => held?.dacs[index] !== code)) writes['plane.dacs'] = image.dacs;
    for (const key of VOLTAGE_DACS) if (held?.[key] !== image[key]) writes[`plane.${key}`] = image[key];
    await this.access(writes);
  }

  async writeVerified(writes: Partial<Record<Path, number>>): Promise<void> {
    const paths = Object.keys(writes) as Path[];
    const values = (await this.access(writes, paths)).flat();
    const wrong = paths.findIndex((path, index) => values[index] !== writes[path]);
    if (wrong >= 0) throw new Error(`${paths[wrong]} reads ${values[wrong]} after ${writes[paths[wrong]]} was written`);
  }

  /** Stops the triggers and waits until the last packet has left. */
  async stopAndFlush(timeoutS: number): Promise<void> {
    const deadlineMs = performance.now() + 1000 * timeoutS;
    let [[isBusy]] = await this.access({ 'run.enable': 0 }, ['run.busy']);
    while (isBusy) {
      if (performance.now() > deadlineMs) throw new Error(`The board is still sending ${timeoutS} s after its stop`);
      await sleep(FLUSH_POLL_MS);
      [[isBusy]] = await this.access({}, ['run.busy']);
    }
  }

  /** Writes, then reads, with nothing else in between. A read is a path, or a path and its number of words. */
  async access(writes: Writes, reads: (Path | [Path, number])[] = []): Promise<number[][]> {
    const { table } = this;
    const written = Object.entries(writes).map(([path, value]): Transaction =>
      writeOf(table.get(path), [value].flat()),
    );
    const wanted = reads.map((read) => (typeof read === 'string' ? ([read, 1] as const) : read));
    const results = await this.client.dispatch([
      ...written,
      ...wanted.map(([path, words]) => readOf(table.get(path), words)),
    ]);
    return wanted.map(([path], index) => results[written.length + index].map((word) => fieldOf(table.get(path), word)));
  }
}
