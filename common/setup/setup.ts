import { z } from 'zod';
import type { Geometry, Plane } from '../geometry/geometry.js';
import { count, quantity } from '../parameters/parameters.js';
import type { TriggerSettings } from '../trigger/trigger.js';
import type { Chip } from './chip.js';
import type { SimulationSetup } from './simulation.js';

export const runSettingsSchema = z.strictObject({
  maxDurationS: quantity('s', 0.01, 1e7, 'A run ends after this long').optional(),
  maxEvents: count(1, 1e15, 'A run ends after this many events').optional(),
  maxSizeB: quantity('B', 1e3, 1e15, 'A run ends when its raw file is this large').optional(),
  rollOver: z.boolean().describe('When a run reaches a limit, the next one starts').default(false),
  drainTimeoutS: quantity('s', 0.01, 600, 'How long a stop waits for packets still on their way').default(2),
  deviceTimeoutS: quantity('s', 0.1, 600, 'How long a device may take to configure, start or stop').default(10),
});
export type RunSettings = z.output<typeof runSettingsSchema>;

export const recordingSettingsSchema = z.strictObject({
  keep: z
    .enum(['everything', 'triggered', 'nothing'])
    .describe(
      'Record every packet; only triggered frames or accepted events, a prescaled sample and whatever is undecided; or no data',
    )
    .default('everything'),
  prescale: count(1, 1e9, 'With triggered recording, one frame or event in this many is kept regardless').default(100),
  diskReserveB: quantity('B', 0, 1e15, 'No run starts with less free disk space than this').default(200e6),
});
export type RecordingSettings = z.output<typeof recordingSettingsSchema>;

export const alarmSettingsSchema = z.strictObject({
  silentPlaneS: quantity('s', 0.5, 600, 'A plane without hits for this long, while others have them, alarms').default(
    2,
  ),
  noisyPixelHz: quantity('Hz', 0.001, 1e9, 'A pixel that exceeds its neighbours by this rate is noisy').default(100),
  efficiencyDrop: quantity(undefined, 0.001, 1, "A fall of a plane's efficiency by this much alarms").default(0.05),
  alignmentDriftUm: quantity('um', 0.1, 1e4, 'A residual mean that moves this far alarms').default(25),
  deadlineMissShare: quantity(undefined, 0, 1, 'A larger share of late events alarms').default(0.001),
  diskFullWithinS: quantity('s', 1, 1e7, 'A disk that will be full within this time alarms').default(3600),
  shadowCheckPeriodS: quantity('s', 0.01, 1e5, 'How often a GPU batch is redone on the CPU and compared').default(2),
});
export type AlarmSettings = z.output<typeof alarmSettingsSchema>;

/** One sensor: where it stands, and how its chip is set. */
export interface PlaneSetup {
  /** Its `maskedPixels` are the analysis mask: those hits are recorded, but not reconstructed. */
  geometry: Plane;
  /** A key of `Setup.chips`. */
  chip: string;
  serial: string;
  thresholdV: number;
  baselineV: number;
  injectionV: number;
  /** Bias DAC codes, by the chip's names; all of them are present. */
  dacs: Record<string, number>;
  /** Pixels switched off on the chip, sorted: row * columns + column. */
  chipMask: number[];
  /** One code per pixel, in the same order; empty if untrimmed. */
  trims: number[];
  /** What this sensor may be given, as magnitudes. */
  maxBiasV: number;
  maxLeakageA: number;
  /** In a simulation: what accepted alignments have added to the position and the orientation. */
  alignedShiftMm?: number[];
  alignedTurnDeg?: [number, number, number];
}

export interface DeviceSetup<Settings = Record<string, unknown>> {
  name: string;
  kind: string;
  /** As its kind's schema gives them. */
  settings: Settings;
}

/**
 * A setup with everything that its file refers to read in, so that it stands alone in the database and in raw files.
 * Plain JSON. Planes, devices and the fixed sections share one namespace: `dut.threshold`, `hv.voltage`,
 * `run.max_duration`.
 */
export interface Setup {
  name: string;
  description: string;
  /** The TOML as the user wrote it, comments included, with later changes patched in. */
  text: string;
  /** `settings` are as its kind's schema gives them. */
  pipeline: { kind: string; settings: Record<string, unknown> };
  trigger: TriggerSettings;
  run: RunSettings;
  recording: RecordingSettings;
  alarms: AlarmSettings;
  /** Present if the devices are emulators. */
  simulation?: SimulationSetup;
  planes: PlaneSetup[];
  scatterers: Geometry['scatterers'];
  /** Only in a replay with a Corryvreckan geometry. */
  auxiliaries?: Geometry['auxiliaries'];
  devices: DeviceSetup[];
  chips: Record<string, Chip>;
  /** The text of further files that devices name, such as address tables, by the path written in the setup. */
  files: Record<string, string>;
  /** What it or its files ask for that has no effect. Absent if there is nothing to tell. */
  notes?: string[];
}

/** What reconstruction works with. Pixels masked on the chip count as masked too. */
export function geometryOf(setup: Setup): Geometry {
  const planes = setup.planes.map(({ geometry, chipMask }) => ({
    ...geometry,
    maskedPixels: [...new Set([...geometry.maskedPixels, ...chipMask])].sort((a, b) => a - b),
  }));
  const { scatterers, auxiliaries } = setup;
  return { planes, scatterers, ...(auxiliaries && { auxiliaries }) };
}

export const modeOf = ({ simulation }: Setup): 'LIVE' | 'SIMULATION' => (simulation ? 'SIMULATION' : 'LIVE');

export interface ParameterChange {
  path: string;
  /** As typed, with its unit. */
  value: string;
}

/** Whether the planes stand as an alignment has put them. */
export function standsAs(setup: Setup, aligned: Setup): boolean {
  const placesOf = ({ planes }: Setup): string =>
    JSON.stringify(planes.map(({ geometry }) => [geometry.positionMm, geometry.orientationRad]));
  return placesOf(setup) === placesOf(aligned);
}
