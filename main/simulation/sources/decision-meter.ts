import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { build } from 'hdr-histogram-js';
import { CLOCK_PERIOD_NS, WRAP_TICKS } from '../../formats/na62/mgp.js';
import { PRIMITIVE, readMtp } from '../../formats/na62/mtp.js';
import { nowMs } from '../../runtime/clock.js';
import { DatagramGarbage } from '../../runtime/garbage.js';
import { LOOPBACK } from '../emulators/emulators.js';

export interface MeterRun {
  startMs: number;
  periodNs: number;
  deadlineMs: number;
}

/** Like an oscilloscope across the trigger: times each event from when its packets were due to leave to its decision. */
export class DecisionMeter {
  private run: MeterRun | undefined;
  private readonly latencyUs = build({ numberOfSignificantValueDigits: 2 });
  private readonly garbage = new DatagramGarbage();
  private counts = { decisions: 0, accepted: 0, markedLate: 0, seenLate: 0, markedButInTime: 0 };

  /** Returns the port. */
  async listen(port: number): Promise<number> {
    const socket = createSocket('udp4', (bytes) => this.take(bytes, nowMs()));
    await once(socket.bind(port, LOOPBACK), 'listening');
    socket.setRecvBufferSize(2 ** 22);
    return socket.address().port;
  }

  start(run: MeterRun): void {
    this.run = run;
    this.latencyUs.reset();
    this.counts = { decisions: 0, accepted: 0, markedLate: 0, seenLate: 0, markedButInTime: 0 };
  }

  /** The counts, then latencies in ms: median, 99 %, 99.9 % and maximum. */
  report(): (number | null)[] {
    const { latencyUs } = this;
    const percentileMs = (percent: number): number | null =>
      latencyUs.totalCount > 0 ? latencyUs.getValueAtPercentile(percent) / 1000 : null;
    return [...Object.values(this.counts), ...[50, 99, 99.9, 100].map(percentileMs)];
  }

  private take(bytes: Uint8Array, arrivalMs: number): void {
    const { run, counts } = this;
    if (!run) return;
    const nowTicks = Math.floor(((arrivalMs - run.startMs) * 1e6) / CLOCK_PERIOD_NS);
    const framesPerTick = CLOCK_PERIOD_NS / run.periodNs;
    let [frame, events, latencyMs] = [NaN, 0, 0];
    const count = (): void => this.latencyUs.recordValueWithCount(Math.max(0, Math.round(1000 * latencyMs)), events);
    readMtp(bytes, (timestamp, id) => {
      const ticks = nowTicks - (((nowTicks % WRAP_TICKS) - timestamp) | 0);
      if (Math.floor(ticks * framesPerTick) !== frame) {
        if (events > 0) count();
        [frame, events] = [Math.floor(ticks * framesPerTick), 0];
        latencyMs = arrivalMs - run.startMs - ((frame + 1) * run.periodNs) / 1e6;
      }
      events++;
      counts.decisions++;
      if (id & PRIMITIVE.accepted) counts.accepted++;
      if (id & PRIMITIVE.late) counts.markedLate++;
      if (latencyMs > run.deadlineMs) counts.seenLate++;
      else if (id & PRIMITIVE.late) counts.markedButInTime++;
    });
    if (events > 0) count();
    this.garbage.add(bytes.length);
  }
}
