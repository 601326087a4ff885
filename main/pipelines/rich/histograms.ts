import type { Axis, HistogramSpec } from '../../../common/histograms/histogram.js';
import { SELECTION_FLAGS, MAX_HITS, MAX_RINGS } from '../../../common/rich/rich.js';
import { CHANNELS, PMT_PITCH_MM, ROW_PITCH_MM } from '../../../common/rich/rich-lattice.js';
import { record } from '../../dataplane/layout.js';

const integers = (title: string, bins: number): Axis => ({ title, bins, min: -0.5, max: bins - 0.5 });
const range = (title: string, unit: string | undefined, min: number, max: number, bins: number): Axis => ({
  title,
  unit,
  bins,
  min,
  max,
});

/** The bin of `conditions` that counts all events. Stored runs have it here, so later conditions come after it. */
export const ALL_EVENTS_BIN = 11;
/** The bin that counts the events which meet the condition with this bit. */
export const conditionBin = (bit: number): number => bit + Number(bit >= ALL_EVENTS_BIN);

const DECLARED = {
  hits: { group: 'Hits', title: 'Hits per event', x: integers('Hits', MAX_HITS + 1) },
  channels: { group: 'Hits', title: 'Hits per channel', x: integers('Channel', CHANNELS) },
  // A bin holds one PMT of each flange, so the lattice leaves no pattern.
  pmtMap: {
    group: 'Hits',
    title: 'Hits in the focal plane',
    x: range('x', 'mm', -30.2 * PMT_PITCH_MM, 13.8 * PMT_PITCH_MM, 44),
    y: range('y', 'mm', -22.5 * ROW_PITCH_MM, 22.5 * ROW_PITCH_MM, 45),
  },
  ignoredHits: { group: 'Hits', title: 'Ignored hits', x: integers('Unmapped (0) or repeated (1)', 2) },
  ringCounts: { group: 'Rings', title: 'Rings per event', x: integers('Rings', MAX_RINGS + 1) },
  radii: { group: 'Rings', title: 'Ring radius', x: range('Radius', 'mm', 0, 220, 440) },
  ringHits: { group: 'Rings', title: 'Hits per ring', x: integers('Hits', 41) },
  centres: {
    group: 'Rings',
    title: 'Ring centres',
    x: range('x', 'mm', -500, 500, 100),
    y: range('y', 'mm', -400, 400, 80),
  },
  invariantMass: {
    group: 'Selection',
    title: 'Three-ring mass, without the kick',
    x: range('Mass as πμμ', 'MeV', 300, 1300, 200),
  },
  missingMass: {
    group: 'Selection',
    title: 'Two-ring missing mass',
    x: range('Excess over the missing particle', 'MeV', -150, 250, 100),
  },
  signalChi2: { group: 'Selection', title: 'Kinematic fit as πμμ', x: range('χ²', undefined, 0, 100, 100) },
  chi2Gap: {
    group: 'Selection',
    title: 'Kinematic fit: πππ against πμμ',
    x: range('χ² as πππ less χ² as πμμ', undefined, -100, 200, 150),
  },
  // See `conditionBin`.
  conditions: {
    group: 'Selection',
    title: 'Events per condition',
    x: integers('Condition', SELECTION_FLAGS.length + 1),
  },
} satisfies Record<string, Omit<HistogramSpec, 'id' | 'kind'>>;

/** Indices into `RICH_HISTOGRAMS`. */
export const HISTOGRAM = record(...(Object.keys(DECLARED) as (keyof typeof DECLARED)[]));

export const RICH_HISTOGRAMS: HistogramSpec[] = Object.entries(DECLARED).map(([name, spec]) => {
  const kind = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  return { ...spec, id: kind, kind };
});
