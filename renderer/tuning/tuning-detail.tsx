import { Button, NativeSelect } from '@mantine/core';
import { type ReactNode, useMemo, useState } from 'react';
import type { MaskKind } from '../../common/setup/editing.js';
import { numberIn, parameterText, problemIn } from '../../common/parameters/parameter-text.js';
import { tableText } from '../../common/text/table.js';
import { tuningSummary, tuningTable } from '../../common/procedures/tuning-report.js';
import { maskLimitHzOf, type Tuning, type TuningKind } from '../../common/procedures/tuning.js';
import { ActionButton } from '../components/action-button.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { ParameterField } from '../components/parameter-field.js';
import { PROCEDURE_TONES, ProcedureMeter } from '../components/procedure-parts.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { tell } from '../engine/dialogue.js';
import { capitalised, formatDateTime } from '../format.js';
import { saveAs } from '../plots/save-file.js';
import { IvPlot, NoisePlots, TimingPlots } from './result-plots.js';
import { ThresholdPlots } from './threshold-plots.js';

const PROPOSALS: Partial<Record<TuningKind, string>> = { noise: 'mask', trim: 'trims', timing: 'offsets' };
const RATE = { type: 'number', unit: 'Hz', min: 0.001, max: 1e7 } as const;
const MASKS = [
  { value: 'chip', label: 'on the chip' },
  { value: 'analysis', label: 'in the analysis' },
];

export function TuningPanel({ tuning, onChange }: { tuning: Tuning; onChange: () => unknown }): ReactNode {
  const { id, title, status, problem, request, result, accepted, mode, serial, runs, author, startedAtMs } = tuning;
  const [rateText, setRateText] = useState(request.kind === 'noise' ? parameterText(request.maxRateHz, 'Hz') : '');
  const [mask, setMask] = useState<MaskKind>('chip');
  const typedHz = rateText === '' || problemIn(rateText, RATE) ? undefined : numberIn(rateText, RATE);
  // Once it is accepted, the plots show what was masked.
  const maxRateHz = accepted ? maskLimitHzOf(tuning) : typedHz;
  const whenDone = { onSuccess: onChange };
  const abort = useAction('Abort', (_: void, force) => api.tunings.abort.mutate({ force }), whenDone);
  const accept = useAction(
    'Accept',
    (_: void, force) => api.tunings.accept.mutate({ id, maxRateHz, mask, force }),
    whenDone,
  );
  const rollBack = useAction('Roll back', (_: void, force) => api.tunings.rollBack.mutate({ id, force }), {
    onSuccess({ note }) {
      if (note) tell({ tone: 'good', title: `Tuning ${id} is rolled back.`, text: note });
      return onChange();
    },
  });
  const summary = useMemo(
    () => (tuning.status === 'complete' ? tuningSummary(tuning, maxRateHz) : []),
    [tuning, maxRateHz],
  );
  const proposal = status === 'complete' ? PROPOSALS[request.kind] : undefined;
  const origin = `Tuning ${id}${serial ? `, sensor ${serial}` : ''}, ${mode}`;
  const facts = [
    capitalised(status),
    mode,
    serial && `sensor ${serial}`,
    `${author}, ${formatDateTime(startedAtMs)}`,
    runs.length > 0 && (runs.length === 1 ? `run ${runs[0]}` : `runs ${runs[0]} to ${runs.at(-1)}`),
  ];
  const tools = (
    <div className="controls">
      {status === 'running' && (
        <ActionButton size="xs" variant="default" loading={abort.isPending} onClick={() => abort.run()}>
          Abort
        </ActionButton>
      )}
      {result && (
        <Button
          size="xs"
          variant="default"
          onClick={() => saveAs(new Blob([tableText(tuningTable(result), 'csv')]), `tuning-${id}.csv`)}
        >
          Export CSV
        </Button>
      )}
    </div>
  );

  return (
    <div className="stack">
      <Panel title={`Tuning ${id}: ${title}`} remark={facts.filter(Boolean).join(' · ')} tools={tools}>
        <div className="stack">
          <ProcedureMeter kind="tuning" id={id} />
          {summary.length > 0 && (
            <ul className="notes">
              {summary.map((line) => (
                <li key={line}>{line}</li>
              ))}
            </ul>
          )}
          {proposal && !accepted && (
            <div className="controls">
              {request.kind === 'noise' && (
                <>
                  Mask pixels above
                  <ParameterField isBare parameter={RATE} label="Rate limit" value={rateText} onChange={setRateText} />
                  <NativeSelect
                    size="xs"
                    aria-label="Mask"
                    data={MASKS}
                    value={mask}
                    onChange={(event) => setMask(event.target.value as MaskKind)}
                  />
                </>
              )}
              <ActionButton
                size="xs"
                disabled={request.kind === 'noise' && !maxRateHz}
                loading={accept.isPending}
                onClick={() => accept.run()}
              >
                {`Accept ${proposal}`}
              </ActionButton>
              <p className="remark">The setup is unchanged until then.</p>
            </div>
          )}
          {accepted && (
            <Notice tone="good" title={`Accepted by ${accepted.by}, ${formatDateTime(accepted.atMs)}.`}>
              {accepted.mask && `Its pixels are masked ${MASKS.find(({ value }) => value === accepted.mask)!.label}. `}
              <ActionButton
                size="compact-xs"
                variant="default"
                loading={rollBack.isPending}
                onClick={() => rollBack.run()}
              >
                Roll back
              </ActionButton>
            </Notice>
          )}
        </div>
      </Panel>
      {problem !== null && (
        <Notice tone={PROCEDURE_TONES[status]} title={`${capitalised(status)}.`}>
          {problem}
        </Notice>
      )}
      {result?.kind === 'noise' && (
        <NoisePlots result={result} maxRateHz={maxRateHz ?? RATE.max} isAccepted={accepted !== null} origin={origin} />
      )}
      {(result?.kind === 's-curves' || result?.kind === 'trim') && (
        <ThresholdPlots id={id} result={result} origin={origin} />
      )}
      {result?.kind === 'iv' && <IvPlot result={result} origin={origin} />}
      {result?.kind === 'timing' && <TimingPlots run={runs.at(-1)!} origin={origin} />}
    </div>
  );
}
