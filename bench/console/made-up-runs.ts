import type { AcquisitionStatus } from '../../common/runs/acquisition.js';
import { type RunFigure, UNALIGNED_FIGURE } from '../../common/runs/figures.js';
import { loadSetup } from '../../main/setup/load-setup.js';
import { withParameter } from '../../main/setup/parameters.js';
import type { CampaignFolder } from '../../main/campaign/store/campaign-folder.js';
import { connectionTo } from '../../main/campaign/store/connection.js';
import { openDatabase } from '../../main/campaign/store/database.js';
import { RunStore } from '../../main/campaign/store/run-store.js';
import { SetupStore } from '../../main/campaign/store/setup-store.js';

const THRESHOLDS = 8;
const RUN_MS = 60_000;
/** As many as an eight-plane telescope has. */
const FURTHER_FIGURES = 56;

function figuresOf(run: number, step: number): RunFigure[] {
  const efficiency = 99 - 4 * step;
  return [
    { id: 'tracks', title: 'Tracks', unit: '', value: 1000 * run },
    {
      id: 'dut.efficiency',
      title: 'dut efficiency',
      unit: '%',
      value: efficiency,
      interval: [efficiency - 0.5, efficiency + 0.25],
    },
    { id: UNALIGNED_FIGURE, title: 'Looks unaligned', unit: '', value: Number(step === 0) },
    ...Array.from({ length: FURTHER_FIGURES }, (_, at) => ({
      id: `figure${at}`,
      title: `Figure ${at}`,
      unit: '',
      value: run % 97,
    })),
  ];
}

/**
 * Fills a catalogue with runs that have no data. Each setup version raises `dut.threshold` by 10 mV from 0.7 V and
 * lowers the efficiency by 4 % from 99 %, in cycles. Run n has 1000 n tracks, and every tenth is incomplete.
 */
export function enterRuns(
  folder: CampaignFolder,
  { runs, runsPerSetup }: { runs: number; runsPerSetup: number },
): void {
  const database = openDatabase(folder);
  const connection = connectionTo(database);
  const [store, versions] = [new RunStore(connection), new SetupStore(connection)];
  const preset = loadSetup('mupix-desy');
  const setups = Array.from({ length: THRESHOLDS }, (_, step) =>
    withParameter(preset, 'dut.threshold', `${700 + 10 * step}mV`),
  );
  const firstMs = Date.now() - runs * RUN_MS;
  database.transaction(() => {
    for (let run = 1, setupVersion = 0; run <= runs; run++) {
      const step = Math.floor((run - 1) / runsPerSetup) % THRESHOLDS;
      if ((run - 1) % runsPerSetup === 0) setupVersion = versions.add(setups[step], 'benchmark', 'made up').version;
      const startedAtMs = firstMs + (run - 1) * RUN_MS;
      void store.begin({
        run,
        mode: 'SIMULATION',
        setupName: preset.name,
        setupVersion,
        startedAtMs,
        softwareVersion: '',
        files: [],
      });
      const acquisition: AcquisitionStatus = {
        ...{ run, elapsedS: RUN_MS / 1000, sources: [], malformedPackets: 0, conditions: [] },
        ...{ trigger: null, summary: null, shadowCheck: null, figures: figuresOf(run, step) },
        recording: { isRecording: false, bytes: 0, error: null, accounts: [] },
      };
      void store.finish(run, {
        ...{ status: run % 10 === 0 ? 'incomplete' : 'complete', endReason: 'time', endedAtMs: startedAtMs + RUN_MS },
        ...{ problem: null, flags: [], files: [], runEvents: [], acquisition },
        ...{ bytes: 0, packets: 0, lostPackets: 0, events: 1000 * run, tracks: 1000 * run },
      });
    }
  })();
  database.close();
}
