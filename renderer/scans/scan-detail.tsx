import { Button, Checkbox } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import { quantitiesOf } from '../../common/procedures/scan-quantities.js';
import { scanTable } from '../../common/procedures/scan-table.js';
import { pointText } from '../../common/procedures/scan-values.js';
import {
  hasEnded,
  isHeld,
  looksUnaligned,
  reanalysisText,
  resultsOf,
  type Scan,
  type ScanDetail,
} from '../../common/procedures/scans.js';
import type { ResultsChoice } from '../../common/review/review.js';
import { tableText } from '../../common/text/table.js';
import { proposalTitle, proposeWorkingPoint } from '../../common/procedures/working-point.js';
import { ActionButton } from '../components/action-button.js';
import { consequenceIn } from '../components/change-consequence.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { PROCEDURE_TONES, ProcedureMeter } from '../components/procedure-parts.js';
import { Declined, useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask, tell } from '../engine/dialogue.js';
import { useKept } from '../engine/kept.js';
import { live, useControl } from '../engine/live.js';
import { withPower } from '../engine/power.js';
import { useCatalogue } from '../engine/run-queries.js';
import { useSetupVersion } from '../engine/setup.js';
import { capitalised, formatDateTime } from '../format.js';
import { saveAs } from '../plots/save-file.js';
import { useLaterAlignment } from '../runs/later-alignment.js';
import { QueueNotice } from '../runs/queue-notice.js';
import { ReanalyseButton } from '../runs/reanalyse-dialog.js';
import { ReportButton } from '../runs/report-button.js';
import { FigureTable, PointTable } from './point-table.js';
import { QuantityPicker, ScanPlots } from './scan-plots.js';

function ScanButtons({ scan }: { scan: Scan }): ReactNode {
  const { id, status, points } = scan;
  const pause = useAction('Pause', (_: void, force) => api.scans.pause.mutate({ id, force }));
  const resume = useAction('Resume', async (_: void, force) => {
    const changes = await api.scans.changesSince.query({ id });
    const text = `${changes}\n\nPoints under different conditions give separate curves, and no working point.`;
    if (changes && !(await ask({ title: 'Resume with other settings?', text, confirm: 'Resume' })))
      throw new Declined();
    return withPower(`Resuming scan ${id}`, (powerUp) => api.scans.resume.mutate({ id, force, powerUp }));
  });
  const abort = useAction('Abort', (_: void, force) => api.scans.abort.mutate({ id, force }));
  const canResume = isHeld(status) || (hasEnded(status) && points.some((point) => point.status === 'pending'));
  const confirmAbort = async (): Promise<void> => {
    const text = 'It keeps its points, the settings go back to what they were, and the next scan of the queue starts.';
    if (status === 'queued' || (await ask({ title: `Abort scan ${id}?`, text, confirm: 'Abort scan' }))) abort.run();
  };
  const exportAs = (format: 'csv' | 'json'): void =>
    saveAs(new Blob([tableText(scanTable(scan), format)]), `scan-${id}.${format}`);
  return (
    <div className="controls">
      {status === 'running' && (
        <ActionButton size="xs" loading={pause.isPending} onClick={() => pause.run()}>
          Pause
        </ActionButton>
      )}
      {canResume && (
        <ActionButton size="xs" loading={resume.isPending} onClick={() => resume.run()}>
          Resume
        </ActionButton>
      )}
      {!hasEnded(status) && (
        <ActionButton size="xs" variant="default" loading={abort.isPending} onClick={() => void confirmAbort()}>
          Abort
        </ActionButton>
      )}
      {(['csv', 'json'] as const).map((format) => (
        <Button key={format} size="xs" variant="default" onClick={() => exportAs(format)}>
          {`Export ${format.toUpperCase()}`}
        </Button>
      ))}
      <ReportButton source={`scan/${id}`} results={reanalysisText(scan) ? 'reanalysed' : 'online'} />
    </div>
  );
}

function Proposal({ scan }: { scan: Scan }): ReactNode {
  const isOfOpenSetup = useControl(({ setup }) => setup.name === scan.setupName);
  const isOnlySimulated = useControl(({ mode }) => mode === 'LIVE' && scan.mode === 'SIMULATION');
  const apply = useAction(
    'Use this point',
    async (index: number, force) => {
      const { mode, state } = live.state.control!;
      const changes = await api.scans.changesSince.query({ id: scan.id });
      const effect = `This sets ${pointText(scan.axes, scan.points[index].values)}. ${consequenceIn(state)}`;
      const question = {
        title: 'Use this point?',
        text: changes ? `${changes}\n\n${effect}` : effect,
        confirm: 'Use it',
      };
      if ((mode === 'LIVE' || changes) && !(await ask(question))) throw new Declined();
      return api.scans.use.mutate({ id: scan.id, point: index, force });
    },
    { onSuccess: ({ version }) => tell({ tone: 'good', title: `The working point is in setup version ${version}.` }) },
  );
  const proposal = proposeWorkingPoint(scan);
  if (!proposal) return null;
  const { index, reason, isCompromise } = proposal;
  return (
    <Notice tone={index === null ? 'neutral' : isCompromise ? 'warning' : 'good'} title={proposalTitle(scan, proposal)}>
      {reason}{' '}
      {index !== null && isOnlySimulated && 'It comes from a simulation, and so cannot be used on the real detector.'}
      {index !== null && hasEnded(scan.status) && isOfOpenSetup && !isOnlySimulated && (
        <ActionButton size="compact-xs" loading={apply.isPending} onClick={() => apply.run(index)}>
          Use this point
        </ActionButton>
      )}
    </Notice>
  );
}

interface ReanalysisProps {
  scan: Scan;
  results: ResultsChoice;
  onChoose: (results: ResultsChoice) => void;
}

function Reanalysis({ scan, results, onChoose }: ReanalysisProps): ReactNode {
  const taken = resultsOf(scan);
  const alignment = useLaterAlignment(useSetupVersion(scan.referenceVersion));
  if (taken.length === 0) return null;
  return (
    <div className="controls">
      <ReanalyseButton
        runs={taken.map(({ run }) => run)}
        alignment={taken.some(looksUnaligned) ? alignment : undefined}
        onStarted={() => onChoose('reanalysed')}
      />
      <Checkbox
        label="Results of the newest re-analysis"
        checked={results === 'reanalysed'}
        onChange={(event) => onChoose(event.target.checked ? 'reanalysed' : 'online')}
      />
      {results === 'reanalysed' && <span className="remark">{reanalysisText(scan) || 'No point has one yet.'}</span>}
    </div>
  );
}

export function ScanPanel({ scan: online }: { scan: ScanDetail }): ReactNode {
  const [results, setResults] = useKept<ResultsChoice>('scan-results', 'online');
  const { data: reanalysed } = useCatalogue(['scan', online.id, online.changedAtMs, results], async () =>
    results === 'online' ? null : api.scans.get.query({ id: online.id, results }),
  );
  const scan = useMemo(() => (reanalysed ? { ...online, points: reanalysed.points } : online), [online, reanalysed]);
  const { id, title, status, problem, mode, setupName, author, createdAtMs, points } = scan;
  const quantities = useMemo(() => quantitiesOf(scan), [scan]);
  const [chosenIds, setChosenIds] = useKept<string[]>('scan-plots', []);
  const [leading, others] = [true, false].map((wanted) => quantities.filter(({ isLeading }) => isLeading === wanted));
  const chosen = chosenIds.flatMap((wanted) => others.find((quantity) => quantity.id === wanted) ?? []);
  const figures = [...leading, ...chosen].filter(({ heading }) => heading);
  const doubts = points.flatMap(({ result }, index) => (result?.doubt ? `Point ${index + 1}: ${result.doubt}` : []));
  const remark = `${capitalised(status)} · ${mode} · ${setupName} · ${author}, ${formatDateTime(createdAtMs)}`;
  return (
    <div className="stack">
      <Panel title={`Scan ${id}: ${title}`} remark={remark} tools={<ScanButtons scan={scan} />}>
        <ProcedureMeter kind="scan" id={id} />
        <Reanalysis scan={scan} results={results} onChoose={setResults} />
      </Panel>
      <QueueNotice />
      {problem !== null && (
        <Notice tone={PROCEDURE_TONES[status]} title={`${capitalised(status)}.`}>
          {`${problem}${isHeld(status) ? ' The settings stay at the present point, and the queue waits.' : ''}`}
        </Notice>
      )}
      <ScanPlots scan={scan} quantities={leading.slice(0, 2)} />
      <Proposal scan={scan} />
      {doubts.length > 0 && (
        <Notice tone="warning" title="Some points are doubtful. Retake them.">
          {`\n${doubts.join('\n')}`}
        </Notice>
      )}
      {others.length > 0 && <QuantityPicker offered={others} chosen={chosen} onChange={setChosenIds} />}
      <ScanPlots scan={scan} quantities={[...chosen, ...leading.slice(2)]} />
      <Panel title="Points">
        <PointTable scan={scan} />
      </Panel>
      {figures.length > 0 && (
        <Panel title="Figures of the runs" remark="Those that are drawn, with 68 % intervals. The exports hold all.">
          <FigureTable scan={scan} figures={figures} />
        </Panel>
      )}
    </div>
  );
}
