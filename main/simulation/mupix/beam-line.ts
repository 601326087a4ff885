import { beamOrder, type Geometry } from '../../../common/geometry/geometry.js';
import { telescopeSettingsOf } from '../../../common/telescope/telescope.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { ActiveFault, SimulationSetup } from '../../../common/setup/simulation.js';
import { type Beam, DEFAULT_BEAM, drawRay, type Ray } from '../telescope/beam.js';
import type { Random } from '../random.js';
import { type Crossing, Transport } from '../telescope/transport.js';
import { simulationSettingsOf } from '../settings.js';
import { trueGeometry } from '../telescope/true-geometry.js';

/** A scintillator tile overhangs its plane's matrix by this much. */
const TILE_MARGIN_MM = 1;

/** The beam and what stands in it, until the setup or a fault changes them. */
export class BeamLine {
  readonly geometry: Geometry;
  readonly settings: SimulationSetup;
  private readonly beam: Beam;
  private readonly transport: Transport;
  /** The planes that the two tiles are mounted on. */
  private readonly tilePlanes: number[];
  private readonly ray: Ray = { xMm: 0, yMm: 0, slopeX: 0, slopeY: 0 };

  constructor(setup: Setup, faults: readonly ActiveFault[]) {
    const settings = simulationSettingsOf(setup);
    this.settings = faults.some(({ kind }) => kind === 'beam-loss') ? { ...settings, beamRateHz: 0 } : settings;
    this.geometry = trueGeometry(setup, faults);
    this.beam = {
      ...DEFAULT_BEAM,
      centreMm: [settings.beamXMm, settings.beamYMm],
      sizeMm: [settings.spotXMm, settings.spotYMm],
      divergenceRad: [settings.divergenceMrad / 1000, settings.divergenceMrad / 1000],
    };
    const { momentumGeV, massGeV } = telescopeSettingsOf(setup);
    this.transport = new Transport(this.geometry, momentumGeV, massGeV);
    const order = beamOrder(this.geometry);
    this.tilePlanes = [order[0], order[order.length - 1]];
  }

  /** Where a new particle meets each plane; overwritten by the next. */
  shoot(random: Random): readonly Crossing[] {
    drawRay(this.beam, random, this.ray);
    this.transport.propagate(this.ray, random);
    return this.transport.crossings;
  }

  /** Of the latest particle. */
  hasCrossedTile(tile: number): boolean {
    const { columns, rows, pitchMm } = this.geometry.planes[this.tilePlanes[tile]];
    const { localXMm, localYMm } = this.transport.crossings[this.tilePlanes[tile]];
    return (
      Math.abs(localXMm) < (columns * pitchMm[0]) / 2 + TILE_MARGIN_MM &&
      Math.abs(localYMm) < (rows * pitchMm[1]) / 2 + TILE_MARGIN_MM
    );
  }
}
