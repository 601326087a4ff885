import { crc32 } from 'node:zlib';
import type { AddressTable, Register } from '../../protocols/ipbus/address-table.js';
import type { RegisterBus } from '../../protocols/ipbus/target.js';
import { BOARD_MAGIC, REGISTER_MAP_VERSION } from '../../formats/mupix/registers.js';
import type { Board } from './board.js';
import type { EmulatedChip } from './emulated-chip.js';

/** `index` counts the words of a block. Undefined from `read`, and false from `write`, are bus errors. */
interface Handler {
  read?: (index: number) => number | undefined;
  write?: (value: number, index: number) => unknown;
}

function stored<Key extends string>(owner: () => Record<Key, number>, key: Key, afterWrite?: () => void): Handler {
  return {
    read: () => owner()[key],
    write: (value) => {
      owner()[key] = value;
      afterWrite?.();
    },
  };
}

/** The board's register map, at the addresses that a table gives. */
export class BoardRegisters implements RegisterBus {
  /** Masked fields share a word. */
  private readonly words = new Map<number, { register: Register; handler: Handler; index: number }[]>();
  private selected = 0;
  private pointer = 0;

  constructor(
    table: AddressTable,
    private readonly board: Board,
  ) {
    for (const [path, handler] of Object.entries({ ...this.boardHandlers(), ...this.planeHandlers() })) {
      const register = table.get(path);
      for (let index = 0; index < (register.mode === 'block' ? register.size : 1); index++) {
        const address = register.address + index;
        this.words.set(address, [...(this.words.get(address) ?? []), { register, handler, index }]);
      }
    }
  }

  read(address: number): number | undefined {
    let word: number | undefined;
    for (const { register, handler, index } of this.words.get(address) ?? []) {
      const value = handler.read?.(index);
      if (value !== undefined) word = ((word ?? 0) | ((value << register.shift) & register.mask)) >>> 0;
    }
    return word;
  }

  write(address: number, word: number): boolean {
    const fields = this.words.get(address)?.filter(({ handler }) => handler.write) ?? [];
    const results = fields.map(({ register, handler, index }) =>
      handler.write?.((word & register.mask) >>> register.shift, index),
    );
    return results.length > 0 && !results.includes(false);
  }

  powerCycle(): void {
    this.selected = this.pointer = 0;
  }

  private get chip(): EmulatedChip {
    return this.board.detector.chips[this.selected];
  }

  private boardHandlers(): Record<string, Handler> {
    const { board } = this;
    const settings = (): Board['settings'] => board.settings;
    return {
      'board.magic': { read: () => BOARD_MAGIC },
      'board.map_version': { read: () => REGISTER_MAP_VERSION },
      'board.planes': { read: () => board.detector.chips.length },
      'board.latch': { write: () => board.latch() },
      'board.clock': { read: (index) => board.latched.clockNs / 2 ** (32 * index) },
      'run.number': stored(settings, 'run'),
      'run.enable': {
        read: () => Number(board.isRunning),
        write: (value) => (value & 1 ? board.startRun() : board.stopRun()),
      },
      'run.busy': { read: () => Number(board.isRunning) },
      'run.planes': stored(settings, 'planes'),
      'run.packets_sent': { read: (source) => board.streams.at(source)?.sent.packets ?? 0 },
      'data.host': stored(settings, 'host'),
      'data.port': stored(settings, 'port'),
      'data.max_bytes': stored(settings, 'maxBytes'),
      'scintillators.singles': { read: (tile) => board.latched.singles[tile] },
      'scintillators.coincidences': { read: () => board.latched.coincidences },
      'scintillators.window': stored(() => board.detector.scintillators, 'windowNs'),
    };
  }

  private planeHandlers(): Record<string, Handler> {
    const { board } = this;
    const registers = (): EmulatedChip['registers'] => this.chip.registers;
    const pulser = (): EmulatedChip['pulser'] => this.chip.pulser;
    const retune = (): void => this.chip.retune();
    return {
      'plane.select': {
        read: () => this.selected,
        write: (plane) => plane < board.detector.chips.length && (this.selected = plane),
      },
      'plane.link.locked': { read: () => 1 },
      'plane.link.errors': { read: () => 0 },
      'plane.hits': { read: () => board.latched.hits.at(this.selected) ?? 0 },
      'plane.threshold': stored(registers, 'threshold', retune),
      'plane.baseline': stored(registers, 'baseline', retune),
      'plane.injection': stored(registers, 'injection', retune),
      'plane.dacs': {
        read: (index) => registers().dacs[index],
        write: (code, index) => {
          registers().dacs[index] = code;
          retune();
        },
      },
      'plane.pixels.pointer': { read: () => this.pointer, write: (word) => (this.pointer = word) },
      'plane.pixels.data': {
        read: () => this.nextPixelWord()?.getUint32(0, true),
        write: (value) => {
          const word = this.nextPixelWord();
          word?.setUint32(0, value, true);
          retune();
          return word !== undefined;
        },
      },
      'plane.pixels.checksum': { read: () => crc32(registers().pixels.subarray(0, this.chip.matrix.isLive.length)) },
      'plane.pulser.pixel': stored(pulser, 'pixel'),
      'plane.pulser.period': stored(pulser, 'period'),
      'plane.pulser.count': { read: () => pulser().count, write: (count) => board.startPulser(this.selected, count) },
    };
  }

  private nextPixelWord(): DataView | undefined {
    const { pixels } = this.chip.registers;
    return 4 * this.pointer < pixels.length ? new DataView(pixels.buffer, 4 * this.pointer++, 4) : undefined;
  }
}
