import { withFineTime } from '../../formats/fine-time.js';
import { drawRay, type Ray } from './beam.js';
import { PixelSensor } from './pixel-sensor.js';
import { Random, STREAMS } from '../random.js';
import type { ReadoutQueue } from './readout-queue.js';
import { SensorNoise } from './sensor-noise.js';
import type { ParticleTruth, SimulationSettings } from './simulation-settings.js';
import { type TotCalibration, totOf } from './tot-calibration.js';
import { Transport } from './transport.js';

/** Jitter is cut off here, or no watermark could be promised. */
const MAX_JITTER_SIGMAS = 6;
/** A long wait for a particle passes in steps, so that its noise hits need not all be held at once. */
const MAX_STEP_NS = 1e6;
const NOISE_CHARGE_OVER_THRESHOLD = 1.2;
/** Triggered noise hits that have a time lie evenly this far to either side of the trigger. */
const NOISE_REACH_NS = 200;

/** What is drawn once for a simulation, by plane. */
interface PixelTraits {
  hotPixels: readonly number[][];
  totCalibrations: readonly (TotCalibration | undefined)[];
}

/** One pass through a simulation: puts the hits of particles and noise into a queue, step by step. */
export class HitGenerator {
  particlesDone = 0;
  /** In ns, or the number of the next event. */
  private clock = 0;
  private nextParticleNs: number;
  /** How far a hit can precede its particle. */
  private readonly leadNs: number;
  private readonly isTriggered: boolean;
  private readonly transport: Transport;
  private readonly sensors: PixelSensor[];
  private readonly noises: SensorNoise[];
  private readonly ray: Ray = { xMm: 0, yMm: 0, slopeX: 0, slopeY: 0 };
  private readonly beamRandom: Random;
  private readonly responseRandom: Random;
  private readonly jitterRandom: Random;
  private readonly readoutRandom: Random;

  constructor(
    private readonly settings: SimulationSettings,
    private readonly traits: PixelTraits,
    private readonly queue: ReadoutQueue,
  ) {
    const { geometry, sensors, seed } = settings;
    this.isTriggered = settings.timing === 'triggered';
    this.beamRandom = new Random(seed, STREAMS.beam);
    this.responseRandom = new Random(seed, STREAMS.response);
    this.jitterRandom = new Random(seed, STREAMS.jitter);
    this.readoutRandom = new Random(seed, STREAMS.readout);
    this.transport = new Transport(geometry, settings.momentumGeV, settings.massGeV, settings.scattering);
    this.sensors = geometry.planes.map((plane, index) => new PixelSensor(plane, sensors[index]));

    const noiseRandom = new Random(seed, STREAMS.noise);
    this.noises = geometry.planes.map((plane, index) => {
      const response = sensors[index];
      const electrons = NOISE_CHARGE_OVER_THRESHOLD * response.thresholdElectrons;
      return new SensorNoise(plane, response, traits.hotPixels[index], noiseRandom, (pixel, time) => {
        const isTimed = this.isTriggered && response.hasTriggeredTimes;
        const clock = isTimed ? this.clockOf(index, NOISE_REACH_NS * (2 * this.jitterRandom.uniform() - 1)) : time;
        this.enqueue(index, pixel % plane.columns, Math.floor(pixel / plane.columns), electrons, clock);
      });
    });

    const leadsNs = sensors.map(
      ({ timeJitterNs, timeDelayNs, timeWalkNs, delayPerRowNs }, index) =>
        MAX_JITTER_SIGMAS * timeJitterNs -
        timeDelayNs -
        Math.min(0, timeWalkNs) -
        Math.min(0, delayPerRowNs * geometry.planes[index].rows),
    );
    this.leadNs = this.isTriggered ? 0 : Math.max(0, ...leadsNs);
    // The beam starts late enough that no time is negative.
    this.nextParticleNs = this.leadNs + this.drawGapNs();
  }

  /** No hit that is yet to be generated is earlier than this. */
  get horizon(): number {
    return this.particlesDone < this.settings.particles ? this.clock - this.leadNs : Infinity;
  }

  step(): void {
    if (this.isTriggered) this.generateEvent();
    else this.advanceTime();
  }

  private generateEvent(): void {
    const { multiplicity, particlesPerEvent, outOfTimePerEvent } = this.settings.beam;
    const drawn = multiplicity === 'fixed' ? particlesPerEvent : this.beamRandom.poisson(particlesPerEvent);
    const count = Math.min(
      drawn + this.beamRandom.poisson(outOfTimePerEvent),
      this.settings.particles - this.particlesDone,
    );
    for (let particle = 0; particle < count; particle++) this.generateParticle(particle < drawn);
    for (const noise of this.noises) noise.fireInEvent(this.clock);
    this.clock++;
  }

  private advanceTime(): void {
    this.clock = Math.min(this.nextParticleNs, this.clock + MAX_STEP_NS);
    for (const noise of this.noises) noise.fireUntil(this.clock);
    if (this.clock < this.nextParticleNs) return;
    this.generateParticle(true);
    this.nextParticleNs += this.drawGapNs();
  }

  private drawGapNs(): number {
    return (this.beamRandom.exponential() * 1e9) / this.settings.beam.rateHz;
  }

  private generateParticle(isInTime: boolean): void {
    drawRay(this.settings.beam, this.beamRandom, this.ray);
    this.transport.propagate(this.ray, this.beamRandom);
    let detectedPlanes = 0;
    for (let plane = 0; plane < this.sensors.length; plane++) {
      if (!isInTime && !this.settings.sensors[plane].isSlow) continue;
      const sensor = this.sensors[plane];
      const fired = sensor.respond(this.transport.crossings[plane], this.responseRandom);
      if (fired === 0) continue;
      detectedPlanes |= 1 << plane;
      const isTimed = !this.isTriggered || (isInTime && this.settings.sensors[plane].hasTriggeredTimes);
      const latenessNs = isTimed ? this.drawLatenessNs(plane) : NaN;
      for (let hit = 0; hit < fired; hit++) {
        const [row, electrons] = [sensor.rows[hit], sensor.electrons[hit]];
        const time = this.clockOf(plane, latenessNs + this.pixelDelayNs(plane, row, electrons));
        this.enqueue(plane, sensor.columns[hit], row, electrons, time);
      }
    }
    this.particlesDone++;
    this.settings.onParticle?.(this.truth(detectedPlanes, isInTime));
  }

  private drawLatenessNs(plane: number): number {
    const { timeDelayNs, timeJitterNs } = this.settings.sensors[plane];
    const sigmas = Math.max(-MAX_JITTER_SIGMAS, Math.min(MAX_JITTER_SIGMAS, this.jitterRandom.gaussian()));
    return timeDelayNs + timeJitterNs * sigmas;
  }

  private pixelDelayNs(plane: number, row: number, electrons: number): number {
    const { timeWalkNs, thresholdElectrons, delayPerRowNs } = this.settings.sensors[plane];
    return (electrons > 0 ? (timeWalkNs * thresholdElectrons) / electrons : 0) + delayPerRowNs * row;
  }

  /** What a hit packet holds for a hit that is this late, or has no time if NaN. */
  private clockOf(plane: number, lateNs: number): number {
    if (!this.isTriggered) return this.clock + lateNs;
    return withFineTime(this.clock, lateNs, this.settings.geometry.planes[plane].timeOffsetNs);
  }

  private chargeOf(plane: number, column: number, row: number, electrons: number): number {
    const calibration = this.traits.totCalibrations[plane];
    if (calibration) return totOf(calibration, row * this.settings.geometry.planes[plane].columns + column, electrons);
    return this.settings.sensors[plane].readout === 'binary' ? 1 : electrons;
  }

  private enqueue(plane: number, column: number, row: number, electrons: number, time: number): void {
    const departure = this.isTriggered ? this.clock : time + this.settings.disorderNs * this.readoutRandom.uniform();
    this.queue.add(plane, column, row, this.chargeOf(plane, column, row, electrons), time, departure);
  }

  private truth(detectedPlanes: number, isInTime: boolean): ParticleTruth {
    const isDetected = (plane: number): boolean => (detectedPlanes & (1 << plane)) !== 0;
    return {
      time: this.clock,
      slope: [this.ray.slopeX, this.ray.slopeY],
      isInTime,
      crossings: this.transport.crossings.map((crossing, plane) => ({
        localMm: [crossing.localXMm, crossing.localYMm],
        globalMm: [crossing.globalXMm, crossing.globalYMm, crossing.globalZMm],
        detected: isDetected(plane),
        electrons: isDetected(plane) ? this.sensors[plane].depositedElectrons : 0,
      })),
    };
  }
}
