import { Button, NativeSelect } from '@mantine/core';
import { type ReactNode, useMemo, useState } from 'react';
import { scanTable } from '../../common/procedures/scan-table.js';
import { pointText } from '../../common/procedures/scan-values.js';
import { hasEnded, isHeld, type Scan, type ScanDetail } from '../../common/procedures/scans.js';
import { tableText } from '../../common/text/table.js';
import { proposeWorkingPoint } from '../../common/procedures/working-point.js';
import { ActionButton } from '../components/action-button.js';
import { consequenceIn } from '../components/change-consequence.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { PROCEDURE_TONES, ProcedureMeter } from '../components/procedure-parts.js';
import { Declined, useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask, tell } from '../engine/dialogue.js';
import { live, useControl } from '../engine/live.js';
import { withPower } from '../engine/power.js';
import { capitalised, formatDateTime } from '../format.js';
import { saveAs } from '../plots/save-file.js';
import { XyPlot } from '../plots/xy-plot.js';
import { PointTable } from './point-table.js';
import { curvesOf, quantitiesOf, type Quantity, xAxisOf } from '../../common/procedures/scan-curves.js';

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
  const title =
    index === null
      ? 'No working point.'
      : `${hasEnded(scan.status) ? 'Proposed working point' : 'Best so far'}: ${pointText(scan.axes, scan.points[index].values)}.`;
  return (
    <Notice tone={index === null ? 'neutral' : isCompromise ? 'warning' : 'good'} title={title}>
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

function ScanPlot({ scan, quantity }: { scan: Scan; quantity: Quantity }): ReactNode {
  const { title, y, caption } = quantity;
  const [x, series] = useMemo(() => [xAxisOf(scan), curvesOf(scan, quantity)] as const, [scan, quantity]);
  const emptyReason = scan.points.some(({ result }) => result) ? 'No data' : 'No point has been taken yet';
  return <XyPlot {...{ title, caption, x, y, series, emptyReason }} origin={`Scan ${scan.id}, ${scan.mode}`} />;
}

export function ScanPanel({ scan }: { scan: ScanDetail }): ReactNode {
  const { id, title, status, problem, mode, setupName, author, createdAtMs, points } = scan;
  const quantities = useMemo(() => quantitiesOf(scan), [scan]);
  const [extraId, setExtraId] = useState('');
  const extra = quantities.slice(2).filter((quantity) => quantity.id === extraId);
  const doubts = points.flatMap(({ result }, index) => (result?.doubt ? `Point ${index + 1}: ${result.doubt}` : []));
  const remark = `${capitalised(status)} · ${mode} · ${setupName} · ${author}, ${formatDateTime(createdAtMs)}`;
  return (
    <div className="stack">
      <Panel title={`Scan ${id}: ${title}`} remark={remark} tools={<ScanButtons scan={scan} />}>
        <ProcedureMeter kind="scan" id={id} />
      </Panel>
      {problem !== null && (
        <Notice tone={PROCEDURE_TONES[status]} title={`${capitalised(status)}.`}>
          {`${problem}${isHeld(status) ? ' The settings stay at the present point, and the queue waits.' : ''}`}
        </Notice>
      )}
      <div className="plot-row">
        {[...quantities.slice(0, 2), ...extra].map((quantity) => (
          <ScanPlot key={quantity.id} scan={scan} quantity={quantity} />
        ))}
      </div>
      <Proposal scan={scan} />
      {doubts.length > 0 && (
        <Notice tone="warning" title="Some points are doubtful. Retake them.">
          {`\n${doubts.join('\n')}`}
        </Notice>
      )}
      <Panel
        title="Points"
        tools={
          <NativeSelect
            size="xs"
            aria-label="Further plot"
            data={[
              { value: '', label: 'Plot another result…' },
              ...quantities.slice(2).map((one) => ({ value: one.id, label: one.title })),
            ]}
            value={extraId}
            onChange={(event) => setExtraId(event.target.value)}
          />
        }
      >
        <PointTable scan={scan} />
      </Panel>
    </div>
  );
}
