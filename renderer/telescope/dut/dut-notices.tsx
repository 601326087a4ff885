import type { ReactNode } from 'react';
import { lackText } from '../../../common/planes/dut-plots.js';
import type { DutSummary } from '../../../common/planes/dut-summary.js';
import { describeCuts } from '../../../common/planes/efficiency-cuts.js';
import type { PlaneSummary } from '../../../common/planes/summary.js';
import { figureValue, UNALIGNED_FIGURE } from '../../../common/runs/figures.js';
import { EmptyState } from '../../components/empty-state.js';
import { Notice } from '../../components/notice.js';
import { api } from '../../engine/api.js';
import { hrefTo } from '../../engine/route.js';
import { useCatalogue } from '../../engine/run-queries.js';
import type { Shown } from '../../engine/shown.js';
import { counted, formatCount } from '../../format.js';
import { useLaterAlignment } from '../../runs/later-alignment.js';
import { QueueNotice } from '../../runs/queue-notice.js';
import { ReanalyseButton } from '../../runs/reanalyse-dialog.js';
import { DataNotices } from '../data-notices.js';
import { geometryShown, isUnaligned, timeWindowNs } from '../shown.js';

/** A run that has ended keeps its results whatever is accepted later, so only a re-analysis can mend them. */
function UnalignedNotice({ shown: { kind, number, isFilling, runSetup } }: { shown: Shown }): ReactNode {
  const run = kind === 'analysis' || isFilling ? null : number;
  const alignment = useLaterAlignment(run === null ? undefined : runSetup);
  const { data: reanalyses } = useCatalogue(['reanalyses', run], async () =>
    run === null ? [] : api.runs.reanalyses.query({ run }),
  );
  const aligned = reanalyses?.findLast(
    ({ status, figures }) => status === 'complete' && figureValue(figures, UNALIGNED_FIGURE) === 0,
  );
  const caveat = 'The efficiency, the resolution and the in-pixel maps are not results';
  if (run === null || (alignment === undefined && !aligned)) {
    return (
      <Notice tone="warning" title="The planes look unaligned.">
        {caveat} until you <a href={hrefTo({ view: 'alignment' })}>align them</a>
        {run !== null && ' and re-analyse this run'}.
      </Notice>
    );
  }
  return (
    <Notice
      tone="warning"
      title={`Run ${run} was taken before ${alignment ? `alignment ${alignment}` : 'an alignment'}.`}
    >
      {caveat} here.{' '}
      {aligned ? (
        <a href={hrefTo({ source: `analysis/${aligned.id}` })}>Analysis {aligned.id} has them, with aligned planes.</a>
      ) : (
        <>
          A re-analysis makes them from the raw data. <ReanalyseButton runs={[run]} alignment={alignment} />
        </>
      )}
    </Notice>
  );
}

/** What would make the numbers mislead. */
export function DutWarnings({ shown, dut }: { shown: Shown; dut: DutSummary }): ReactNode {
  return (
    <>
      {isUnaligned(shown) && (
        <>
          <UnalignedNotice shown={shown} />
          <QueueNotice />
        </>
      )}
      {shown.isMixed && (
        <Notice tone="warning" title="Settings or constants changed during this run.">
          The numbers mix the data from before and after.
        </Notice>
      )}
      <DataNotices shown={shown} />
      {dut.hints.map((hint, position) => (
        <Notice key={position} tone="warning" title="Check this.">
          {hint}
        </Notice>
      ))}
    </>
  );
}

/** Which tracks count, what is applied to the clusters, and what the data cannot give. */
export function DutConditions({
  shown,
  plane,
  dut,
}: {
  shown: Shown;
  plane: PlaneSummary;
  dut: DutSummary;
}): ReactNode {
  const { roi } = geometryShown(shown)?.planes.find(({ name }) => name === plane.name) ?? {};
  const { accidental } = plane.efficiency;
  const conditions = [
    dut.requiredPlane === null
      ? 'No match on another plane is required'
      : `Only tracks matched on ${dut.requiredPlane} count (${formatCount(dut.unconfirmedTracks)} left out)`,
    dut.hasEtaCorrection ? 'η correction applied' : 'No η correction',
    dut.charge && (dut.charge.unit ? 'Charge calibrated to electrons' : 'No charge calibration'),
  ];
  const cuts = [
    describeCuts(plane.efficiency, timeWindowNs(shown)),
    roi?.length && 'inside the ROI only',
    `${counted(plane.maskedPixels, 'pixel', formatCount)} masked`,
    accidental > 0 && `matches by chance on the whole DUT, not subtracted: about ${formatCount(accidental)}`,
    'errors are statistical, 68 %',
  ];
  return (
    <div className="dut-conditions" role="note" aria-label="Conditions">
      <p>{conditions.filter(Boolean).join(' · ')}</p>
      <p className="remark">{cuts.filter(Boolean).join(' · ')}</p>
      <p>{lackText(dut)}</p>
    </div>
  );
}

function Reanalysis({ run, plane }: { run: number; plane: string }): ReactNode {
  const { data: reanalyses } = useCatalogue(['reanalyses', run], () => api.runs.reanalyses.query({ run }));
  const newest = reanalyses?.findLast(
    ({ status, figures }) => status === 'complete' && figures.some(({ id }) => id === `${plane}.matched_cluster_size`),
  );
  return (
    <>
      <p>A re-analysis makes them from the raw data of run {run}.</p>
      {newest && <a href={hrefTo({ source: `analysis/${newest.id}` })}>Analysis {newest.id} has them.</a>}
      <ReanalyseButton runs={[run]} />
      <QueueNotice />
    </>
  );
}

export function OlderRecord({ shown: { title, record, analysis }, plane }: { shown: Shown; plane: string }): ReactNode {
  const source = analysis?.request.source;
  const run = source?.kind === 'run' ? source.run : record?.run;
  return (
    <EmptyState title={`${title} was stored by an earlier version, without the results of this view`}>
      {run === undefined ? (
        <a href={hrefTo({ view: 'start' })}>Analyse its input again under Open files.</a>
      ) : (
        <Reanalysis run={run} plane={plane} />
      )}
    </EmptyState>
  );
}
