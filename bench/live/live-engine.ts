import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Setup } from '../../common/setup/setup.js';
import type { BackendChoice } from '../../common/trigger/trigger.js';
import { EngineClient } from '../../main/api/client.js';
import { serveCampaign } from '../../main/api/serve-campaign.js';
import { CampaignFolder } from '../../main/campaign/store/campaign-folder.js';
import { Thread } from '../../main/runtime/thread.js';
import { type Emulators, startEmulators } from '../../main/simulation/emulators/emulator-process.js';
import type { ConsoleClient } from './console-client.js';
import { type RunReport, runReport } from './run-report.js';

export interface LiveEngine {
  /** Opens a preset with these parameters. Its emulators start anew. */
  load(preset: string, settings: Record<string, string>): Promise<void>;
  takeRun(durationS: number, signal?: AbortSignal): Promise<RunReport>;
}

/** Serves a whole engine on loopback, in a campaign of its own that is removed afterwards. */
export async function withLiveEngine<Result>(
  { backend, hasConsole }: { backend: BackendChoice; hasConsole: boolean },
  work: (engine: LiveEngine) => Promise<Result>,
): Promise<Result> {
  const root = mkdtempSync(join(tmpdir(), 'beamdesk-live-'));
  const cleanUps: (() => unknown)[] = [() => rmSync(root, { recursive: true, force: true })];
  try {
    let emulators: Emulators;
    const daq = { startEmulators: async (setup: Setup) => (emulators = await startEmulators(setup)) };
    const served = (await serveCampaign(new CampaignFolder(root), { backend, daq }))!;
    cleanUps.push(() => served.close());
    const client = new EngineClient(served.address, 'benchmark');
    const viewer = hasConsole ? new Thread<ConsoleClient>('bench/live/console-client.worker.js') : undefined;
    cleanUps.push(() => (client.close(), viewer?.terminate()));
    await viewer?.call('attach', served.address);
    const { control, setups, runs } = client.api;

    return await work({
      async load(preset, settings) {
        const changes = Object.entries(settings).map(([path, value]) => ({ path, value }));
        await setups.load.mutate({ source: { name: preset }, changes });
      },
      async takeRun(durationS, signal) {
        await control.command.mutate({ command: 'take-data' });
        await sleep(1000 * durationS, undefined, { signal });
        const { state, run } = await control.snapshot.query();
        if (state === 'running') await control.command.mutate({ command: 'stop' });
        const record = await runs.get.query({ run: run!.number });
        return runReport(record, await emulators.truth(), await viewer?.call('takeCounts'));
      },
    });
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
