import { type ReactNode, useMemo } from 'react';
import { dutPlotSections } from '../../../common/planes/dut-plots.js';
import type { DutSummary } from '../../../common/planes/dut-summary.js';
import { DeclaredPlots } from '../../components/declared-plots.js';
import type { Shown } from '../../engine/shown.js';
import { OverlayPlot } from './overlay-plot.js';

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
    return dutPlotSections(own, hasCharge, hasTimes);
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
