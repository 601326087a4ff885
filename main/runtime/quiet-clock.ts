import { nowMs } from './clock.js';
import { loadKoffi } from './native.js';

const CLOCK_MONOTONIC = 1;
/** A `timespec` of a 64-bit system: seconds and nanoseconds, two words each. */
const time = new Int32Array(new SharedArrayBuffer(16));

let native: { library: object; read: (clock: number, into: bigint) => number; pointer: bigint } | null | undefined;

function findNative(): typeof native {
  const koffi = process.platform === 'linux' && ['x64', 'arm64'].includes(process.arch) ? loadKoffi() : undefined;
  if (!koffi) return null;
  const library = koffi.load(null);
  return { library, read: library.func('int clock_gettime(int, void*)'), pointer: koffi.address(time) };
}

/** The clock of `nowMs` for a loop that must make no garbage, as each of Node's own clocks does. No test drives it. */
export class QuietClock {
  /** As of the last `read`. A returned number would be allocated. */
  nowMs = NaN;
  private readonly native = native === undefined ? (native = findNative()) : native;

  read(): void {
    if (this.native) {
      this.native.read(CLOCK_MONOTONIC, this.native.pointer);
      this.nowMs = time[0] * 1e3 + time[2] / 1e6;
    } else this.nowMs = nowMs();
  }
}
