import { type ControlSnapshot, preflightProblems, STATES } from '../../../common/runs/run-control.js';
import { foundIn, isSampled } from '../../../common/runs/sampling.js';
import { formatCount, formatTable } from '../terminal/output.js';
import { backendJson, backendLines } from '../terminal/backend-output.js';

/** The output of `status --json` and of the state commands. Scripts depend on it: add keys, change none. */
export function statusJson(snapshot: ControlSnapshot, hasEngine: boolean): object {
  const { state, error, mode, setup, run, acquisition, vitals, holder, devices, alarms, faults } = snapshot;
  return {
    state,
    error,
    engine_running: hasEngine,
    mode,
    setup: setup.name,
    setup_version: setup.version,
    run: run?.number ?? null,
    last_run: snapshot.lastRun && { run: snapshot.lastRun.number, status: snapshot.lastRun.status },
    elapsed_s: run?.elapsedS ?? null,
    recording: acquisition?.recording.isRecording ?? false,
    tracks: acquisition?.summary?.tracks ?? null,
    flags: run?.flags ?? [],
    ...backendJson(acquisition?.trigger?.backend),
    beam: vitals.beam,
    trigger_rate_hz: vitals.triggerRateHz,
    track_rate_hz: vitals.trackRateHz,
    disk_free_bytes: vitals.disk.freeB,
    disk_full_in_s: vitals.disk.fullInS,
    control: holder?.name ?? null,
    devices: devices.map(({ name, kind, state, isConnected, linkError, readings }) => ({
      name,
      kind,
      connected: isConnected,
      ...(state && { state }),
      link_error: linkError,
      readings: readings.map(({ path, value, unit }) => ({ path, value, unit })),
    })),
    preflight: preflightProblems(snapshot.preflight),
    alarms: alarms.map(({ code, subject, severity, what, remedy, sinceMs, clearedAtMs }) => ({
      ...{ code, subject: subject ?? null, severity, what, remedy },
      since: new Date(sinceMs).toISOString(),
      cleared: clearedAtMs !== null,
    })),
    faults,
  };
}

export function stateLine({ state, error, mode, setup, run, lastRun }: ControlSnapshot): string {
  const ofEarlier = lastRun ? `, last run ${lastRun.number} ${lastRun.status}` : '';
  const ofRun = run ? `, ${run.isActive ? 'run' : 'last run'} ${run.number}` : ofEarlier;
  return `${STATES[state].label} (${mode}, ${setup.name} version ${setup.version}${ofRun})${error ? `: ${error}` : ''}`;
}

export function statusText(snapshot: ControlSnapshot, hasEngine: boolean): string {
  const { run, acquisition, vitals, holder, devices, alarms } = snapshot;
  const counted = acquisition && foundIn(acquisition, 'tracks') !== null ? 'tracks' : 'events';
  const found = `${formatCount((acquisition && foundIn(acquisition, counted)) ?? 0)} ${counted}`;
  const rows = devices.map(({ name, kind, state, isConnected, linkError, readings }) => [
    name,
    kind,
    isConnected ? `connected${state ? `, ${state}` : ''}` : `not connected (${linkError ?? 'no answer yet'})`,
    readings
      .filter(({ role, value }) => isConnected && value !== null && (role === 'bias' || role === 'leakage'))
      .map(({ value, unit }) => `${value?.toPrecision(4)} ${unit}`)
      .join(', '),
  ]);
  return [
    stateLine(snapshot),
    hasEngine ? `Control: ${holder?.name ?? 'free'}` : 'No engine is running, so the devices have not been read.',
    ...(run?.isActive
      ? [
          `${run.elapsedS.toFixed(0)} s, ${found}${acquisition && isSampled(acquisition) ? ' in a sample' : ''}, beam ${vitals.beam}`,
        ]
      : []),
    ...backendLines(acquisition?.trigger?.backend),
    ...(rows.length > 0 ? [formatTable(rows, [0, 1, 2, 3])] : []),
    ...preflightProblems(snapshot.preflight).map((problem) => `Pre-flight: ${problem}`),
    ...alarms
      .filter(({ clearedAtMs }) => clearedAtMs === null)
      .map(({ severity, what, remedy }) => `Alarm (${severity}): ${what} ${remedy}`),
  ].join('\n');
}
