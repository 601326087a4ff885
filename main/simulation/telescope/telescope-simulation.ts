import type { Timing } from '../../../common/planes/summary.js';
import { HitPacketWriter } from '../../formats/hit-packet.js';
import type { HitSource, SourcePacket } from '../../formats/hit-source.js';
import { HitGenerator } from './hit-generator.js';
import { Random, STREAMS } from '../random.js';
import { ReadoutQueue } from './readout-queue.js';
import { drawHotPixels } from './sensor-noise.js';
import { settingsOf, type SimulationSettings, type TelescopeSimulationOptions } from './simulation-settings.js';
import { drawTotCalibration, type TotCalibration } from './tot-calibration.js';

export type { ParticleTruth, TelescopeSimulationOptions } from './simulation-settings.js';

/** A seeded beam through a pixel telescope. There is no dead time: a pixel that is hit twice gives two hits. */
export class TelescopeSimulation implements HitSource {
  readonly timing: Timing;
  readonly notes: string[] = [];
  /** Per plane, sorted: row * columns + column. */
  readonly hotPixels: number[][];
  /** Per plane that reads out a ToT. */
  readonly totCalibrations: (TotCalibration | undefined)[];
  private readonly settings: SimulationSettings;

  constructor(options: TelescopeSimulationOptions) {
    this.settings = settingsOf(options);
    this.timing = options.timing;
    const random = new Random(options.seed, STREAMS.hotPixels);
    this.hotPixels = options.geometry.planes.map((plane, index) =>
      drawHotPixels(plane, this.settings.sensors[index].hotPixelCount, random),
    );
    const totRandom = new Random(options.seed, STREAMS.tot);
    this.totCalibrations = options.geometry.planes.map((plane, index) =>
      drawTotCalibration(plane, this.settings.sensors[index], totRandom),
    );
  }

  *packets(): Generator<SourcePacket> {
    const queue = new ReadoutQueue();
    const writer = new HitPacketWriter();
    const generator = new HitGenerator(this.settings, this, queue);
    while (generator.horizon < Infinity) {
      generator.step();
      while (queue.release(generator.horizon, writer)) {
        const earliest = Math.min(generator.horizon, queue.earliestTime());
        const watermark = this.timing === 'triggered' ? Math.floor(earliest) : earliest;
        yield { bytes: writer.take(watermark), progress: generator.particlesDone / this.settings.particles };
      }
    }
    yield { bytes: writer.take(Infinity), progress: 1 };
  }

  close(): void {
    // A simulation holds no files.
  }
}
