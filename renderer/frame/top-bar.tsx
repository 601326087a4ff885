import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { READ_ONLY } from '../../common/api/remote.js';
import { type ControlSnapshot, STATES } from '../../common/runs/run-control.js';
import { CommandButton } from '../components/command-button.js';
import { PLANE_TONES, STATE_TONES, type Tone } from '../components/vocabulary.js';
import { useControl, useIsWatcher, useLive } from '../engine/live.js';
import { type PipelineEntry, usePipelineEntry } from '../engine/pipeline-entry.js';
import { useOpenSetup } from '../engine/setup.js';
import { formatDuration, formatRate, formatSpan, NO_VALUE } from '../format.js';
import { VIEWS } from '../views.js';
import { AlarmLine } from './alarm-line.js';
import { AlarmTools } from './alarm-tools.js';
import { BackendTile } from './backend-tile.js';
import { biasReading } from './bias-reading.js';
import './top-bar.css';
import './watching.css';

function Reading({ label, tone, children }: { label: string; tone?: Tone; children: string }): ReactNode {
  return (
    <div className="reading" data-tone={tone}>
      <span title={label}>{label}</span>
      <b>{children}</b>
    </div>
  );
}

/** Outside a run the scintillators alone tell; this is more than cosmic rays give. */
const MIN_BEAM_RATE_HZ = 5;

const BEAM: Record<ControlSnapshot['vitals']['beam'], [Tone | undefined, string]> = {
  on: ['good', 'On'],
  off: ['warning', 'Off'],
  unknown: [undefined, NO_VALUE],
};

const EVENTS: Required<PipelineEntry>['barRate'] = {
  label: 'Events',
  rateHzOf: ({ eventRateHz }) => eventRateHz ?? null,
};

function RunReading({ run, lastRun }: Pick<ControlSnapshot, 'run' | 'lastRun'>): ReactNode {
  if (run)
    return (
      <Reading label={`Run ${run.number}${run.isActive ? '' : ', ended'}`}>{formatDuration(run.elapsedS)}</Reading>
    );
  if (!lastRun) return <Reading label="No run yet">{NO_VALUE}</Reading>;
  // An earlier engine took it.
  const isCut = lastRun.status === 'interrupted';
  return (
    <Reading label={`Run ${lastRun.number}${isCut ? '' : ', ended'}`} tone={isCut ? 'error' : undefined}>
      {isCut ? 'Crashed' : NO_VALUE}
    </Reading>
  );
}

function Readings(): ReactNode {
  const { run, lastRun, vitals, devices, alarms, atMs } = useControl((snapshot) => snapshot);
  const setup = useOpenSetup();
  const { barRate = EVENTS } = usePipelineEntry(setup?.pipeline.kind);
  // A supply that has never answered has no readings, and must still be seen to be missing.
  const hasBias = setup?.devices.some(({ settings }) => 'complianceA' in settings) ?? true;
  const hasCoincidences = (vitals.triggerRateHz ?? 0) >= MIN_BEAM_RATE_HZ;
  const [beamTone, beam] = BEAM[vitals.beam === 'unknown' && hasCoincidences ? 'on' : vitals.beam];
  const bias = biasReading(devices, atMs);
  const { freeB, fullInS } = vitals.disk;
  const diskAlarm = alarms.find(({ code, clearedAtMs }) => code.startsWith('disk') && clearedAtMs === null);
  return (
    <div className="readings">
      <RunReading {...{ run, lastRun }} />
      <Reading label="Beam" tone={beamTone}>
        {beam}
      </Reading>
      <Reading label="Triggers">{formatRate(vitals.triggerRateHz)}</Reading>
      <Reading label={barRate.label}>{formatRate(barRate.rateHzOf(vitals))}</Reading>
      {(hasBias || bias.voltage !== NO_VALUE) && (
        <>
          <Reading label={bias.label} tone={bias.tone}>
            {bias.voltage}
          </Reading>
          <Reading label="Leakage" tone={bias.tone === 'error' ? 'error' : undefined}>
            {bias.leakage}
          </Reading>
        </>
      )}
      <Reading label={fullInS === null ? 'Disk free' : 'Disk full in'} tone={diskAlarm?.severity}>
        {fullInS !== null ? formatSpan(fullInS) : freeB === null ? NO_VALUE : `${Math.floor(freeB / 1e8) / 10} GB`}
      </Reading>
    </div>
  );
}

function State(): ReactNode {
  const isLost = useLive(({ connection }) => connection === 'lost');
  const state = useControl((snapshot) => snapshot.state);
  const mode = useControl((snapshot) => snapshot.mode);
  const isRecording = useControl(({ run, acquisition }) =>
    Boolean(run?.isActive && acquisition?.recording.isRecording),
  );
  const word = isLost ? 'Offline' : STATES[state].label;
  useDocumentTitle(`${word} · Beamdesk`);
  const idleTone = state === 'running' ? 'error' : 'neutral';
  return (
    <div className="state">
      <b
        role="status"
        aria-label="State"
        data-tone={isLost ? 'error' : STATE_TONES[state]}
        title={STATES[state].meaning}
      >
        {word}
      </b>
      <span data-mode={mode}>{mode}</span>
      <span role="status" aria-label="Recording" data-tone={isLost ? 'neutral' : isRecording ? 'good' : idleTone}>
        {isLost ? 'Unknown' : isRecording ? 'Recording' : 'Not recording'}
      </span>
    </div>
  );
}

function PlaneChips(): ReactNode {
  const planes = useControl(({ vitals }) => vitals.planes);
  return (
    <ul className="plane-chips" aria-label="Health of the planes">
      {planes.map(({ name, state, text }) => (
        <li key={name} data-tone={PLANE_TONES[state]} title={`${name}: ${text}`}>
          <b>{name}</b>
          <span>{text}</span>
        </li>
      ))}
    </ul>
  );
}

function Commands(): ReactNode {
  if (useIsWatcher()) {
    return (
      <div className="watching" role="status" aria-label="Access" title={READ_ONLY}>
        <b>Watching</b> read-only
      </div>
    );
  }
  return (
    <div className="bar-commands">
      <CommandButton command="take-data" color="teal.9" />
      <CommandButton command="stop" color="red.9" />
      <CommandButton command="ramp-down" variant="default" />
    </div>
  );
}

/** Always the detector's present state, whatever the views show. */
export function TopBar(): ReactNode {
  return (
    <header className="top-bar">
      <div>
        <State />
        <Readings />
        <Commands />
      </div>
      <div>
        <PlaneChips />
        <AlarmLine />
        <AlarmTools />
        <BackendTile />
        {VIEWS.map(({ id, BarItem }) => BarItem && <BarItem key={id} />)}
      </div>
    </header>
  );
}
