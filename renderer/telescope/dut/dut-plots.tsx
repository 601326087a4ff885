import { type ReactNode, useMemo } from 'react';
import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import { DUT_GROUPS, type DutGroup, type DutSummary } from '../../../common/planes/dut-summary.js';
import { DeclaredPlots } from '../../components/declared-plots.js';
import type { Shown } from '../../engine/shown.js';
import { type Layer, OverlayPlot } from './overlay-plot.js';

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

interface Section {
  heading: string;
  overlays: { title: string; caption: string; layers: Layer[] }[];
  singles: HistogramSpec[];
}

function sectionsOf(specs: readonly HistogramSpec[]): Section[] {
  return DUT_GROUPS.flatMap((group) => {
    const own = specs.filter((spec) => spec.group === group);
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

interface DutPlotsProps {
  shown: Shown;
  plane: string;
  region: string | undefined;
  dut: DutSummary;
}

/** The plots by subject, without those that the data cannot fill. */
export function DutPlots({ shown, plane, region, dut }: DutPlotsProps): ReactNode {
  const [hasCharge, hasTimes] = [dut.charge !== null, dut.timing !== null];
  const sections = useMemo(() => {
    const own = shown.specs.filter((spec) => spec.plane === plane && spec.region === region);
    return sectionsOf(
      own.filter((spec) => (hasCharge || !NEED_CHARGE.includes(spec.kind)) && (hasTimes || !needsTimes(spec))),
    );
  }, [shown.specs, plane, region, hasCharge, hasTimes]);
  const owner = region === undefined ? plane : `${plane}, ${region}`;
  return sections.map(({ heading, overlays, singles }) => (
    <section key={heading} className="stack" aria-label={heading}>
      <h2>{heading}</h2>
      <div className="plot-grid">
        {overlays.map(({ title, ...overlay }) => (
          <OverlayPlot key={`${owner} ${title}`} shown={shown} title={`${owner} · ${title}`} {...overlay} />
        ))}
        <DeclaredPlots shown={shown} specs={singles} />
      </div>
    </section>
  ));
}
