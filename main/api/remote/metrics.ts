import { Counter, Gauge, Registry } from 'prom-client';
import { needsAttention } from '../../../common/alarms/alarms.js';
import { type ControlSnapshot, RUN_STATES } from '../../../common/runs/run-control.js';
import { softwareVersion } from '../../runtime/version.js';

type Value = number | boolean | null | undefined;
type Sample = [labels: Record<string, string>, value: Value];
type Metric = [name: string, help: string, samples: Value | Sample[]];

const SOURCE_FATES = ['received', 'recorded', 'lost', 'unrecorded', 'duplicates'] as const;
const LATENCY_STATISTICS = ['p50', 'p99', 'p999', 'max'] as const;

// prettier-ignore
function ofDetector({ state, mode, setup, vitals, devices, alarms, atMs }: ControlSnapshot): Metric[] {
  const holding = alarms.filter(({ clearedAtMs }) => clearedAtMs === null);
  const readings = devices.flatMap((device) => (device.isConnected ? device.readings : []));
  return [
    ['info', 'Version, mode and open setup', [[{ version: softwareVersion, mode, setup: setup.name }, 1]]],
    ['state', '1 for the present state of run control', RUN_STATES.map((name) => [{ state: name }, name === state])],
    ['alarms', 'Alarms that hold', ['warning', 'error'].map((severity) => [{ severity }, holding.filter((alarm) => alarm.severity === severity).length])],
    ['alarms_unattended', 'Alarms neither acknowledged nor shelved', alarms.filter((alarm) => needsAttention(alarm, atMs)).length],
    ['beam_on', '1 while there is beam', vitals.beam === 'unknown' ? null : vitals.beam === 'on'],
    ['trigger_rate_hertz', 'Scintillator coincidences', vitals.triggerRateHz],
    ['track_rate_hertz', 'Reconstructed tracks', vitals.trackRateHz],
    ['plane_hit_rate_hertz', 'Hits of a plane', vitals.planes.map(({ name, hitRateHz }) => [{ plane: name }, hitRateHz])],
    ['plane_efficiency_ratio', 'Of the last few seconds', vitals.planes.map(({ name, efficiency }) => [{ plane: name }, efficiency && efficiency.matched / efficiency.total])],
    ['device_connected', '1 while the link is up', devices.map(({ name, isConnected }) => [{ device: name }, isConnected])],
    ['reading', "A device's measurement, in the unit of its label", readings.map(({ path, unit, value }) => [{ path, unit }, value])],
    ['disk_free_bytes', "Free space on the campaign's disk", vitals.disk.freeB],
    ['process_resident_memory_bytes', "The engine's memory", process.memoryUsage.rss()],
  ];
}

// prettier-ignore
function ofRun({ run, acquisition }: ControlSnapshot): Metric[] {
  const trigger = acquisition?.trigger;
  const stages = [...(acquisition?.recording.accounts ?? []), ...(trigger?.accounts ?? [])];
  const latency = run?.isActive ? trigger?.latency.total : undefined;
  return [
    ['run_number', 'The present or last run', run?.number],
    ['run_elapsed_seconds', 'Its duration', run?.elapsedS],
    ['recording', '1 while data are recorded', Boolean(run?.isActive && acquisition?.recording.isRecording)],
    ['recorded_bytes_total', "Size of the run's raw file", acquisition?.recording.bytes],
    ['source_packets_total', "The run's packets", acquisition?.sources.flatMap((account) => SOURCE_FATES.map((fate): Sample => [{ source: account.source, fate }, account[fate]]))],
    ['dropped_total', 'What a stage has dropped in the run', stages.flatMap(({ stage, unit, dropped }) => Object.entries(dropped).map(([reason, count]): Sample => [{ stage, unit, reason }, count]))],
    ['events_total', 'Events decided in the run', trigger?.events],
    ['deadline_misses_total', 'Events decided late in the run', trigger?.deadlineMisses],
    ['latency_seconds', 'From first packet to decision, over the run', LATENCY_STATISTICS.map((statistic) => [{ statistic }, latency?.count ? latency[`${statistic}Ms`] / 1000 : null])],
  ];
}

/** A snapshot in Prometheus's text format. What is not known is left out, so that it never reads as zero. */
export async function metricsOf(snapshot: ControlSnapshot): Promise<{ type: string; body: string }> {
  const registry = new Registry();
  for (const [name, help, given] of [...ofDetector(snapshot), ...ofRun(snapshot)]) {
    const all: Sample[] = Array.isArray(given) ? given : [[{}, given]];
    const samples = all.filter(([, value]) => value !== null && Number.isFinite(Number(value)));
    if (samples.length === 0) continue;
    const declaration = {
      name: `beamdesk_${name}`,
      help,
      labelNames: Object.keys(samples[0][0]),
      registers: [registry],
    };
    const metric = name.endsWith('_total') ? new Counter(declaration) : new Gauge(declaration);
    for (const [labels, value] of samples) {
      if (metric instanceof Gauge) metric.set(labels, Number(value));
      else metric.inc(labels, Math.max(0, Number(value)));
    }
  }
  return { type: registry.contentType, body: await registry.metrics() };
}
