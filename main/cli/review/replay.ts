import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { analysisRequestSchema, type RunSource } from '../../../common/review/analysis.js';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import type { Setup } from '../../../common/setup/setup.js';
import { InputError } from '../../../common/text/errors.js';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import { narrowedSettings } from '../../campaign/review/reanalysis.js';
import { rawFileOf } from '../../campaign/store/run-numbers.js';
import { isHitFile } from '../../formats/hit-formats.js';
import { readRunSummary } from '../../formats/raw/read-run.js';
import { loadSetup, setupPath } from '../../setup/load-setup.js';
import { withCampaign } from '../engine/campaign.js';
import {
  addConstantOptions,
  type ConstantOptions,
  givenConstantsOf,
  requireOption,
} from '../options/constant-options.js';
import { natsOption } from '../options/nats-option.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { printResult } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { analysisJson } from './analysis-json.js';
import { analysisReport } from './analysis-report.js';
import { analyzeAndReport } from './analyze-and-report.js';
import { followAnalysis } from './follow-analysis.js';
import { addTableOptions, withTableOutputs } from './table-outputs.js';

interface Options extends GlobalOptions, ConstantOptions {
  nats?: string;
  require?: string;
  align?: boolean;
}

interface Difference {
  count: string;
  online: number;
  replay: number | null;
}

const TRIGGERED_REMARK =
  'Differences are expected, because triggered recording stores only a part of the data. "beamdesk reanalyze RUN --unbiased-only" analyses its unbiased sample.';

type Results = Pick<AcquisitionStatus, 'summary' | 'figures'>;

function countsIn({ summary, figures }: Results): Map<string, number> {
  if (!summary) return new Map(figures.flatMap(({ id, value }) => (value === null ? [] : [[id, value]])));
  const { tracks, frames, planes } = summary;
  const ofPlanes = planes.flatMap(({ name, hits, clusters, efficiency }): [string, number][] => [
    [`${name} hits`, hits],
    [`${name} clusters`, clusters],
    [`${name} matched tracks`, efficiency.matched],
    [`${name} probing tracks`, efficiency.total],
  ]);
  return new Map([['tracks', tracks], ['frames', frames], ...ofPlanes]);
}

function differencesOf(online: Results, replay: Results): Difference[] {
  const replayed = countsIn(replay);
  return [...countsIn(online)]
    .map(([count, value]) => ({ count, online: value, replay: replayed.get(count) ?? null }))
    .filter(({ online, replay }) => online !== replay);
}

function verdictOf(differences: Difference[] | null, online: AcquisitionStatus | null, { recording }: Setup): string {
  if (recording.keep === 'nothing') return 'Nothing was recorded, so there is nothing to compare.';
  if (!differences) return 'There are no final online numbers to compare with.';
  if (differences.length === 0) return 'The numbers equal those found online.';
  const drops = (online?.trigger?.accounts ?? []).flatMap(({ unit, dropped }) =>
    Object.entries(dropped).flatMap(([reason, count]) => (count > 0 ? `${count} ${unit} (${reason})` : [])),
  );
  return [
    ...(recording.keep === 'triggered' ? [TRIGGERED_REMARK] : []),
    'The numbers differ from those found online:',
    ...differences.map(({ count, online, replay }) => `  ${count}: ${online} online, ${replay ?? 'none'} now`),
    `Online, the back end was ${online?.trigger ? describeBackend(online.trigger.backend) : 'unknown'} and dropped ${drops.join(', ') || 'nothing'}.`,
  ].join('\n');
}

function rawPathOf(runOrFile: string, { data }: GlobalOptions): string {
  const path = resolve(/^\d+$/.test(runOrFile) ? join(data, rawFileOf(Number(runOrFile))) : runOrFile);
  if (existsSync(path)) return path;
  throw new InputError(
    runOrFile,
    `there is no ${path}`,
    'Give a number from "beamdesk runs", or the path of a raw file',
  );
}

/** A batch is a work item: as large as the run's own, and never closed early by its timer. */
function onWorkers(natsUrl: string, { trigger: { batchEvents } }: Setup): object {
  return { natsUrl, trigger: { batchEvents, batchTimerMs: 60_000, deadlineMs: 600_000 } };
}

/** Those that the flags change; undefined if none. */
function settingsOf({ pipeline: { kind, settings } }: Setup, { align, require }: Options): RunSource['settings'] {
  if (!align && require === undefined) return undefined;
  return { ...(align && narrowedSettings(kind, settings)), ...(require !== undefined && { require }) };
}

async function replay(runOrFile: string, options: Options): Promise<void> {
  const rawPath = rawPathOf(runOrFile, options);
  if (await isHitFile(rawPath))
    throw new InputError(runOrFile, 'another program wrote it, so it holds no setup', 'Add --setup');
  const { run, status, final, setup } = readRunSummary(rawPath);
  const { align, eta, calibration } = options;
  const settings = settingsOf(setup, options);
  const request = analysisRequestSchema.parse({
    source: { kind: 'run', rawPath, run, settings, ...givenConstantsOf(options) },
    align,
    eta,
    backend: options.backend,
    ...(options.nats && onWorkers(options.nats, setup)),
  });
  const progress = new Progress();
  const interruption = catchInterruption();
  const record = await withCampaign(options.data, (campaign) =>
    withTableOutputs(request, options, (asked) =>
      followAnalysis(campaign, asked, progress, interruption).finally(() => progress.clear()),
    ),
  );

  const { phase, error, figures } = record.snapshot;
  if (error) throw new CommandFailure(error.message, error.isInput ? EXIT.badInput : EXIT.failure);
  const online = status === 'interrupted' ? null : final;
  const differences = online?.trigger && figures.length > 0 ? differencesOf(online, record.snapshot) : null;
  const comparison = { equals_online: differences && differences.length === 0, differences: differences ?? [] };
  const report = await analysisReport(record);
  const isChanged = (align || eta || calibration || options.require) && differences?.length;
  const remark = isChanged ? 'Differences are expected, because the constants or cuts are not those of the run.\n' : '';
  printResult(
    options,
    { run, ...analysisJson(record), figures, ...comparison },
    () => `${report}\n\n${remark}${verdictOf(differences, online, setup)}`,
  );
  if (phase === 'stopped') {
    const message = `Stopped early; analysis ${record.id} holds what was done.`;
    throw new CommandFailure(message, interruption.aborted ? EXIT.interrupted : EXIT.failure);
  }
}

/** Another program's file, with the planes, cuts and decoders of a setup. */
function replayWith(name: string, file: string, options: Options): Promise<void> {
  const source = {
    kind: 'files',
    geometryPath: setupPath(name),
    hitPaths: [resolve(file)],
    ...givenConstantsOf(options),
  };
  const setup = loadSetup(name);
  const { pipeline, trigger, planes } = setup;
  if (planes.length === 0) throw new InputError(name, 'this setup has no planes', 'Give that of a telescope');
  const { backend, align, eta } = options;
  const settings = { ...pipeline.settings, ...settingsOf(setup, options) };
  const request = { source, pipeline: pipeline.kind, settings, trigger, backend, align, eta };
  return analyzeAndReport(analysisRequestSchema.parse(request), options);
}

export function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .description('reconstruct a recorded run again, and compare with the online numbers')
    .argument('<run|file>', "a run's number, or a raw file")
    .option('--setup <setup>', 'for an EUDAQ2, pymosa or CSV file: the setup that describes its telescope')
    .addOption(natsOption('share the work among the workers on this NATS server').conflicts('setup'))
    .addOption(requireOption())
    .option('--align', 'mask hot pixels and align on these data first');
  addTableOptions(addConstantOptions(command)).action((runOrFile: string) => {
    const { setup, ...options } = optionsOf<Options & { setup?: string }>(command);
    return setup === undefined ? replay(runOrFile, options) : replayWith(setup, runOrFile, options);
  });
}
