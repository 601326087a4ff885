// Takes one emulated run through a whole engine, over loopback UDP, and prints its accounts and latencies as JSON.
// Usage: live.js SCENARIO SECONDS [PARAMETER=VALUE...]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AcquisitionStatus } from '../common/runs/acquisition.js';
import { type EngineAccess, openLocalEngine } from '../main/api/local-engine.js';
import { CampaignFolder } from '../main/campaign/store/campaign-folder.js';

/** For the last decisions to arrive, and the devices to be read once more. */
const SETTLE_MS = 1200;

const LEVEL_ZERO = {
  'trigger.low_latency': 'true',
  'trigger.deadline': '1ms',
  'trigger.batch_timer': '0.04ms',
  'trigger.batch_events': '8192',
  'pipeline.link_timeout': '50ms',
};

const SCENARIOS: Record<string, { preset: string; settings: Record<string, string> }> = {
  telescope: {
    preset: 'mupix-desy',
    settings: {
      'simulation.repeat_beam': 'true',
      'simulation.beam_rate': '6MHz',
      'simulation.spot_x': '0.5mm',
      'simulation.spot_y': '0.5mm',
      'readout.max_packet': '8972B',
    },
  },
  'rich-2mhz': {
    preset: 'na62-rich',
    settings: {
      ...LEVEL_ZERO,
      'simulation.beam_rate': '2MHz',
      'simulation.packet_period': '125us',
      'simulation.spill_off': '0s',
      'recording.keep': 'nothing',
    },
  },
  'rich-10mhz': {
    preset: 'na62-rich',
    settings: {
      ...LEVEL_ZERO,
      'simulation.beam_rate': '10MHz',
      'simulation.packet_period': '25us',
      'recording.keep': 'nothing',
    },
  },
};

function accountsOf({ sources, trigger, shadowCheck, figures, recording }: AcquisitionStatus): object {
  const total = (field: 'sent' | 'received' | 'recorded'): number =>
    sources.reduce((sum, source) => sum + (source[field] ?? 0), 0);
  const dropped = trigger?.accounts.flatMap((account) =>
    Object.entries(account.dropped).filter(([, count]) => count > 0),
  );
  return {
    backend: trigger?.backend.adapter,
    packets: {
      sent: total('sent'),
      received: total('received'),
      recorded: recording.isOff ? 'off' : total('recorded'),
    },
    dropped: Object.fromEntries(dropped ?? []),
    events: trigger?.events,
    batches: trigger?.batches,
    deadlineMisses: trigger?.deadlineMisses,
    insideMs: Object.fromEntries(
      Object.entries(trigger?.latency ?? {}).map(([stage, { p50Ms, p99Ms, p999Ms, maxMs }]) => [
        stage,
        [p50Ms, p99Ms, p999Ms, maxMs],
      ]),
    ),
    shadowCheck,
    figures: Object.fromEntries(figures.slice(0, 3).map(({ id, value }) => [id, value])),
  };
}

async function takeRun(scenario: (typeof SCENARIOS)[string], durationS: number, overrides: string[]): Promise<object> {
  const root = mkdtempSync(join(tmpdir(), 'beamdesk-live-'));
  const engine = openLocalEngine(new CampaignFolder(root), 'benchmark', { backend: 'auto' }) as EngineAccess;
  const { control, setups, runs } = engine.api;
  try {
    const given = overrides.map((word) => word.split('=') as [string, string]);
    const changes = Object.entries({ ...scenario.settings, ...Object.fromEntries(given) }).map(([path, value]) => ({
      path,
      value,
    }));
    await setups.load.mutate({ source: { name: scenario.preset }, changes });
    await control.command.mutate({ command: 'take-data' });
    await sleep(1000 * durationS);
    await control.command.mutate({ command: 'stop' });
    await sleep(SETTLE_MS);
    const { status, acquisition } = await runs.get.query({ run: 1 });
    const { devices } = await control.snapshot.query();
    const outside = devices.find(({ kind }) => kind === 'trigger-processor')?.readings ?? [];
    return {
      status,
      ...accountsOf(acquisition as AcquisitionStatus),
      outside: Object.fromEntries(outside.map(({ path, value }) => [path.split('.')[1], value])),
    };
  } finally {
    await engine.close();
    rmSync(root, { recursive: true });
  }
}

const [name, seconds, ...overrides] = process.argv.slice(2);
if (Object.hasOwn(SCENARIOS, name) && Number(seconds) > 0) {
  console.log(JSON.stringify(await takeRun(SCENARIOS[name], Number(seconds), overrides)));
} else {
  console.error(`Give one of ${Object.keys(SCENARIOS).join(', ')}, and the seconds that it is to run.`);
  process.exitCode = 2;
}
