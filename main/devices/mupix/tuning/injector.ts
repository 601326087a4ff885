import { dacCode, dacVoltageV } from '../../../../common/setup/chip.js';
import { MupixReadout } from '../driver.js';
import type { Window } from './pixel-counts.js';
import type { TuningRun, TuningSession } from '../../tuning.js';

/** Each pixel's hit needs this long on the link. */
const NS_PER_HIT = 1000;
/** Well beyond a pixel's dead time. */
const MIN_PERIOD_NS = 100_000;
/** Covers time walk and jitter at either end of a train. */
const SLACK_NS = 5000n;
/** A train that ranges has at least this many pixel pulses. */
const RANGING_HITS = 1000;
/** The shares of the response between which it rises; they lie four sigmas apart. */
const RISE = [0.025, 0.975];

export interface Train {
  window: Window;
  /** By the board's counter, noise included. */
  hits: number;
}

/** Pulses the session's plane, or one pixel of it, during a run. Injections are DAC codes. */
export class Injector {
  private readonly pixels: number;

  constructor(
    private readonly session: TuningSession,
    private readonly run: TuningRun,
    private readonly pixel?: number,
  ) {
    this.pixels = pixel === undefined ? session.chip.columns * session.chip.rows : 1;
  }

  async send(code: number, count: number): Promise<Train> {
    const { chip, plane } = this.session;
    const { name } = plane.geometry;
    const injectionV = dacVoltageV(chip.injection, code);
    const periodNs = Math.max(MIN_PERIOD_NS, this.pixels * NS_PER_HIT);
    const use = <Result>(work: (readout: MupixReadout) => Promise<Result>): Promise<Result> =>
      this.session.use(MupixReadout, 'inject', work);
    const fromV = await use((readout) => readout.setInjection(name, injectionV));
    if (fromV !== injectionV) this.run.noteSetting(`${name}.injection`, `${fromV}V`, `${injectionV}V`);
    const before = await use((readout) => readout.countHits(name));
    await use((readout) => readout.pulse(name, { count, periodNs, pixel: this.pixel }));
    try {
      do await this.run.watch();
      while ((await use((readout) => readout.pulsesToCome(name))) > 0);
    } catch (error) {
      // Or the rest of the train would fall into somebody's next run.
      await use((readout) => readout.pulse(name, { count: 0, periodNs })).catch(() => {});
      throw error;
    }
    const after = await use((readout) => readout.countHits(name));
    return { window: [before.clockNs - SLACK_NS, after.clockNs + SLACK_NS], hits: (after.hits - before.hits) >>> 0 };
  }

  /** Where the matrix begins and ends to respond, with both plateaus; found by bisection on the board's hit counter. */
  async findRange(): Promise<[number, number]> {
    const { injection } = this.session.chip;
    const [least, most] = [injection.minV, injection.maxV].map((voltageV) => dacCode(injection, voltageV));
    const count = Math.ceil(RANGING_HITS / this.pixels);
    const lengthNs = ({ window: [from, to] }: Train): number => Number(to - from);
    const quiet = await this.send(least, 0);
    const seen = new Map<number, number>();
    const respond = async (code: number): Promise<number> => {
      if (!seen.has(code)) {
        const train = await this.send(code, count);
        seen.set(code, train.hits - (quiet.hits * lengthNs(train)) / lengthNs(quiet));
      }
      return seen.get(code)!;
    };
    const plateau = await respond(most);
    if (plateau < 0.05 * count * this.pixels) {
      const remedy =
        "Check its mask and DACs, and that its threshold is clear of the noise and within the injection's reach";
      throw new Error(`${this.session.plane.geometry.name} hardly responds to the highest injection. ${remedy}.`);
    }
    const ends: number[] = [];
    for (const share of RISE) {
      let [below, above] = [least, most];
      while (above - below > Math.max(1, 0.03 * above)) {
        const middle = (below + above) >> 1;
        if ((await respond(middle)) < share * plateau) below = middle;
        else above = middle;
      }
      ends.push(share < 0.5 ? below : above);
    }
    const margin = Math.ceil(Math.max(2, 0.4 * Math.abs(ends[1] - ends[0])));
    return [Math.max(least, ends[0] - margin), Math.min(most, ends[1] + margin)];
  }
}
