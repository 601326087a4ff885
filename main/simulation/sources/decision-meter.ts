import { record } from '../../dataplane/layout.js';
import { MAX_DATAGRAM_BYTES } from '../../dataplane/sockets/message-table.js';
import { CLOCK_PERIOD_NS } from '../../formats/na62/mgp.js';
import { PRIMITIVE, unpackMtps } from '../../formats/na62/mtp.js';
import { type Datagrams, type DecisionPort, openDecisionPort } from './decision-port.js';
import { DelayHistogram, MAX_DELAY_US } from '../../runtime/delay-histogram.js';
import type { Schedule } from './sending-run.js';

const COUNT = record('decisions', 'accepted', 'markedLate', 'seenLate', 'markedButInTime');

export type MeterRun = Omit<Schedule, 'run'>;

/** Like an oscilloscope across the trigger: times each event from when its packets were due to leave to its decision. */
export class DecisionMeter {
  private run: MeterRun | undefined;
  private port: DecisionPort | undefined;
  private earlierDrops = 0;
  private readonly latencies = new DelayHistogram();
  private readonly counts = new Float64Array(COUNT.size);
  private readonly timestamps = new Int32Array(MAX_DATAGRAM_BYTES / 4);
  private readonly ids = new Uint16Array(MAX_DATAGRAM_BYTES / 4);

  /** Returns the port. */
  async listen(port: number): Promise<number> {
    this.port = await openDecisionPort(port, (datagrams, count) => {
      for (let index = 0; index < count; index++) this.take(datagrams, index);
    });
    return this.port.port;
  }

  start(run: MeterRun): void {
    this.run = run;
    this.latencies.clear();
    this.counts.fill(0);
    this.earlierDrops = this.port?.drops() ?? 0;
  }

  /** The counts; latencies in ms: median, 99 %, 99.9 % and maximum; and the datagrams that the socket has dropped. */
  report(): (number | null)[] {
    const drops = this.port?.drops() ?? null;
    return [...this.counts, ...this.latencies.summaryMs(), drops === null ? null : drops - this.earlierDrops];
  }

  take({ words, lengths, arrivalsMs }: Datagrams, index: number): void {
    const { run, counts, timestamps, ids } = this;
    if (!run) return;
    const primitives = unpackMtps(words, (index * MAX_DATAGRAM_BYTES) / 4, lengths[index], timestamps, ids);
    const elapsedMs = arrivalsMs[index] - run.startMs;
    const nowTicks = Math.floor((elapsedMs * 1e6) / CLOCK_PERIOD_NS);
    const wrappedTicks = nowTicks | 0;
    const framesPerTick = CLOCK_PERIOD_NS / run.periodNs;
    for (let end = 0; end < primitives;) {
      // The events of one frame have one latency.
      const first = end;
      const frame = Math.floor((nowTicks - ((wrappedTicks - timestamps[first]) | 0)) * framesPerTick);
      let accepted = 0;
      let markedLate = 0;
      do {
        if (ids[end] & PRIMITIVE.accepted) accepted++;
        if (ids[end] & PRIMITIVE.late) markedLate++;
        end++;
      } while (
        end < primitives &&
        Math.floor((nowTicks - ((wrappedTicks - timestamps[end]) | 0)) * framesPerTick) === frame
      );
      const latencyMs = elapsedMs - ((frame + 1) * run.periodNs) / 1e6;
      const isLate = latencyMs > run.deadlineMs;
      this.latencies.add(Math.max(0, Math.min(MAX_DELAY_US, Math.round(1000 * latencyMs))) | 0, end - first);
      counts[COUNT.decisions] += end - first;
      counts[COUNT.accepted] += accepted;
      counts[COUNT.markedLate] += markedLate;
      counts[COUNT.seenLate] += isLate ? end - first : 0;
      counts[COUNT.markedButInTime] += isLate ? 0 : markedLate;
    }
  }
}
