import { nowMs } from '../../runtime/clock.js';
import { findLibc } from './libc.js';
import { addressOf, nativeWords } from './message-table.js';

const CLOCK_MONOTONIC = 1;

/** The clock of `nowMs`, for a loop that busy-waits. Where sockets are native, reading it makes no garbage. */
export class QuietClock {
  /** As of the last `read`. A returned number would be allocated. */
  nowMs = NaN;
  private readonly libc = findLibc();
  private readonly time = nativeWords(4);
  private readonly pointer = this.libc ? BigInt(addressOf(this.time)) : null;

  read(): void {
    if (this.libc) {
      this.libc.clockGettime(CLOCK_MONOTONIC, this.pointer);
      this.nowMs = this.time[0] * 1e3 + this.time[2] / 1e6;
    } else this.nowMs = nowMs();
  }
}
