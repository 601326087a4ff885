import type { HistogramSpec } from '../histograms/histogram.js';
import { DUT_GROUPS, type DutGroup, type DutSummary } from './dut-summary.js';

const HEADINGS: Record<DutGroup, string> = {
  'DUT charge': 'Charge and cluster size',
  'DUT efficiency': 'Efficiency',
  'DUT in-pixel': 'Within a pixel',
  'DUT resolution': 'Resolution',
  'DUT timing': 'Timing',
};

const WIDTHS = ['1 wide', '2 wide', '3 wide', '4 or more'];

/** Histograms that are drawn together, by their kinds and labels. */
const OVERLAYS = [
  ...['x', 'y'].map((axis) => ({
    title: `Residual ${axis} by cluster width`,
    caption: `Widths in pixels along ${axis}`,
    labels: {
      [`dut-residual-${axis}`]: 'All',
      ...Object.fromEntries(WIDTHS.map((label, index) => [`dut-residual-${axis}-width-${index + 1}`, label])),
    },
  })),
  {
    title: 'Time residual',
    caption: 'The numbers are those before the time-walk correction',
    labels: { 'dut-time-residual': 'Before', 'dut-corrected-time-residual': 'After' },
  },
];

const NEED_CHARGE = [
  'dut-cluster-charge',
  'dut-seed-charge',
  'dut-in-pixel-charge',
  'dut-time-vs-charge',
  'dut-time-walk',
  'dut-corrected-time-residual',
];
const needsTimes = ({ group, kind }: HistogramSpec): boolean => group === 'DUT timing' || kind === 'dut-in-pixel-time';

export interface Layer {
  spec: HistogramSpec;
  label: string;
}

export interface DutPlotSection {
  heading: string;
  overlays: { title: string; caption: string; layers: Layer[] }[];
  singles: HistogramSpec[];
}

/** A DUT's or a region's histograms by subject, without those that its data cannot fill. */
export function dutPlotSections(
  specs: readonly HistogramSpec[],
  hasCharge: boolean,
  hasTimes: boolean,
): DutPlotSection[] {
  const fillable = specs.filter(
    (spec) => (hasCharge || !NEED_CHARGE.includes(spec.kind)) && (hasTimes || !needsTimes(spec)),
  );
  return DUT_GROUPS.flatMap((group) => {
    const own = fillable.filter((spec) => spec.group === group);
    const overlays = OVERLAYS.flatMap(({ labels, ...overlay }) => {
      const layers = Object.entries(labels).flatMap(([kind, label]) =>
        own.filter((spec) => spec.kind === kind).map((spec) => ({ spec, label })),
      );
      return layers.length > 1 ? { ...overlay, layers } : [];
    });
    const singles = own.filter((spec) => !overlays.some(({ layers }) => layers.some((layer) => layer.spec === spec)));
    return own.length > 0 ? { heading: HEADINGS[group], overlays, singles } : [];
  });
}

/** What a DUT's data cannot give, and why. Empty if they give everything. */
export function lackText({ matched, charge, timing }: DutSummary): string {
  if (matched === 0) return 'No track is matched, so there is nothing on charge, resolution or timing.';
  return [
    !charge && 'All hits have the same charge, as from a binary readout, so charge and time walk are left out.',
    !timing && 'These data give no times of hits against tracks, so timing is left out.',
  ]
    .filter(Boolean)
    .join(' ');
}
