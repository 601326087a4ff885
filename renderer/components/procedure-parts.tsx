import type { ReactNode } from 'react';
import { PHASES, type ProcedureProgress } from '../../common/runs/procedures.js';
import type { ScanStatus } from '../../common/procedures/scans.js';
import type { TuningHeader } from '../../common/procedures/tuning.js';
import { useControl } from '../engine/live.js';
import { capitalised, formatDuration } from '../format.js';
import { hrefTo } from '../engine/route.js';
import { Meter } from './meter.js';
import type { Tone } from './vocabulary.js';
import './procedures.css';

export const PROCEDURE_TONES: Record<ScanStatus | TuningHeader['status'], Tone> = {
  queued: 'neutral',
  running: 'busy',
  paused: 'warning',
  halted: 'error',
  interrupted: 'error',
  failed: 'error',
  complete: 'good',
  aborted: 'neutral',
};

function toneOf({ status, phase }: ProcedureProgress): Tone {
  return phase === 'waiting-for-beam' ? 'warning' : PROCEDURE_TONES[status];
}

function stateOf({ status, phase, leftS }: ProcedureProgress): string {
  return `${phase ? PHASES[phase] : capitalised(status)}${leftS === null ? '' : ` · ${formatDuration(leftS)} left`}`;
}

/** For the permanent bar: the scan or tuning that has the detector, or that waits to be resumed. */
export function ProcedureBar(): ReactNode {
  const procedure = useControl((snapshot) => snapshot.procedure);
  if (!procedure) return null;
  const { kind, id, title, step, progress } = procedure;
  const href = hrefTo({ view: kind === 'scan' ? 'scans' : 'tuning' });
  return (
    <a className="procedure-bar" data-tone={toneOf(procedure)} href={href} title={title}>
      <b>{`${capitalised(kind)} ${id} · ${step}`}</b>
      <span>{stateOf(procedure)}</span>
      <Meter fraction={progress} tone={toneOf(procedure)} />
    </a>
  );
}

/** Draws nothing unless this one is running. */
export function ProcedureMeter({ kind, id }: Pick<ProcedureProgress, 'kind' | 'id'>): ReactNode {
  const procedure = useControl((snapshot) => snapshot.procedure);
  if (procedure?.kind !== kind || procedure.id !== id || procedure.status !== 'running') return null;
  return (
    <div>
      <p>{`${procedure.step} · ${stateOf(procedure)}`}</p>
      <Meter fraction={procedure.progress} tone={toneOf(procedure)} />
    </div>
  );
}

interface ProcedureListProps {
  entries: { id: number; title: string; status: keyof typeof PROCEDURE_TONES; state: string }[];
  shownId: number | undefined;
  onShow: (id: number) => void;
}

export function ProcedureList({ entries, shownId, onShow }: ProcedureListProps): ReactNode {
  return (
    <div className="procedure-list">
      {entries.map(({ id, title, status, state }) => (
        <button key={id} type="button" title={title} aria-current={id === shownId} onClick={() => onShow(id)}>
          <span>{`${id} · ${title}`}</span>
          <span className="toned" data-tone={PROCEDURE_TONES[status]}>
            {state}
          </span>
        </button>
      ))}
    </div>
  );
}
