import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import { type Reanalysis, RUN_TAGS, type RunTag } from '../../../common/review/review.js';
import { figureValue, type RunFigure } from '../../../common/runs/figures.js';
import { type AnalysisRecord, hasEnded } from '../../control/analyses/analysis-control.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import {
  addConstantOptions,
  type ConstantOptions,
  givenConstantsOf,
  requireOption,
} from '../options/constant-options.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { formatTable, printResult } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { repeated } from '../options/quantity-option.js';
import { splitAssignment } from '../options/settings-text.js';
import { type Api, withEngine } from '../engine/with-engine.js';

interface ReanalyzeOptions extends GlobalOptions, ConstantOptions {
  geometry?: string;
  masks?: string;
  mask?: string[];
  set?: string[];
  require?: string;
  align?: boolean;
  unbiasedOnly?: boolean;
}

const POLL_MS = 100;
const RUNS_HELP = 'numbers such as 12 or 10-20,25, scan/N for the runs of a scan, or any search of the run table';

/** The engine may be another process, in another directory. */
const originOf = (text: string | undefined): string | undefined =>
  text === undefined || /^(none|(run|analysis|alignment|setup)\/\d+)$/.test(text) ? text : resolve(text);

async function runsMatching(api: Api, search: string): Promise<number[]> {
  const { rows } = search.trim()
    ? await api.runs.search.query({ search, descending: false, limit: 100_000 })
    : { rows: [] };
  if (rows.length === 0) throw new InputError(`"${search}"`, 'no run matches', '"beamdesk runs" lists them');
  return rows.map(({ run }) => run);
}

function changesOf({
  geometry,
  masks,
  mask = [],
  set = [],
  require,
  align,
  unbiasedOnly,
  ...constants
}: ReanalyzeOptions): Partial<Reanalysis> {
  const assignments = (texts: string[], flag: string): string[][] =>
    texts.map((text) => splitAssignment(text, flag)).map(({ key, text }) => [key, text]);
  return {
    geometryFrom: originOf(geometry),
    masksFrom: originOf(masks),
    maskFiles: Object.fromEntries(assignments(mask, '--mask').map(([plane, path]) => [plane, resolve(path)])),
    changes: assignments(require === undefined ? set : [...set, `require=${require}`], '--set').map(([key, value]) => ({
      path: key.replaceAll('-', '_'),
      value,
    })),
    ...givenConstantsOf(constants),
    align,
    eta: constants.eta,
    unbiasedOnly,
  };
}

async function follow(api: Api, id: number, interruption: AbortSignal): Promise<AnalysisRecord> {
  const progress = new Progress();
  try {
    for (; ; await sleep(POLL_MS)) {
      if (interruption.aborted) await api.analysis.stop.mutate({ id });
      const record = await api.analysis.get.query({ id });
      progress.show(record.snapshot);
      if (hasEnded(record.snapshot)) return record;
    }
  } finally {
    progress.clear();
  }
}

async function reanalyze(api: Api, search: string, options: ReanalyzeOptions): Promise<void> {
  const changes = changesOf(options);
  const interruption = catchInterruption();
  const done: {
    run: number;
    analysis: number;
    description: string;
    tracks: number | null;
    figures: readonly RunFigure[];
  }[] = [];
  try {
    for (const run of await runsMatching(api, search)) {
      const { id, description } = await api.runs.reanalyze.mutate({ run, ...changes });
      const { phase, error, alignment, figures } = (await follow(api, id, interruption)).snapshot;
      if (error) throw new CommandFailure(`Run ${run}: ${error.message}`, error.isInput ? EXIT.badInput : EXIT.failure);
      if (phase === 'stopped') throw new CommandFailure(`Run ${run}: stopped early.`, EXIT.interrupted);
      if (alignment?.status === 'failed') throw new CommandFailure(`Run ${run}: alignment failed. ${alignment.reason}`);
      const tracks = figureValue(figures, 'tracks');
      done.push({ run, analysis: id, description, tracks, figures });
    }
  } finally {
    const hasTracks = done.some(({ tracks }) => tracks !== null);
    const heading = ['Run', 'Analysis', hasTracks ? 'Tracks' : 'Events', 'With'];
    const rows = done.map(({ run, analysis, tracks, figures, description }) =>
      [run, analysis, (hasTracks ? tracks : figureValue(figures, 'events')) ?? '', description].map(String),
    );
    if (rows.length > 0) printResult(options, done, () => formatTable([heading, ...rows], [3]));
  }
}

export function addReview(program: Command): void {
  const tagging = program
    .command('tag')
    .description('mark runs good, bad or test')
    .argument('<runs>', RUNS_HELP)
    .addArgument(new Argument('<tag>').choices([...RUN_TAGS, 'none']))
    .option('--comment <text>', 'why; it replaces the last comment')
    .action(async (search: string, word: RunTag | 'none') => {
      const options = optionsOf<{ comment?: string }>(tagging);
      const tag = word === 'none' ? null : word;
      await withEngine(options, 'brief', async (api) => {
        const runs = await runsMatching(api, search);
        await api.runs.tag.mutate({ runs, tag, comment: options.comment });
        printResult(options, { runs, tag }, () => `Tagged ${word}: ${runs.join(', ')}`);
      });
    });

  const again = program
    .command('reanalyze')
    .description('analyse stored runs again with another geometry, masks or cuts, keeping their results')
    .argument('<runs>', RUNS_HELP)
    .option('--geometry <from>', 'run/N, analysis/N, alignment/N, setup/N or a Corryvreckan file')
    .option('--masks <from>', 'the same, or none')
    .option('--mask <plane=file>', "a Corryvreckan mask file in place of one plane's mask; may be repeated", repeated)
    .option('--set <key=value>', "a key of the setup's [pipeline], such as time_window=80ns; may be repeated", repeated)
    .addOption(requireOption())
    .option('--align', "mask hot pixels and align on each run's own data first")
    .option('--unbiased-only', 'of a triggered recording, read only the prescaled sample');
  addConstantOptions(again).action((search: string) => {
    const options = optionsOf<ReanalyzeOptions>(again);
    return withEngine(options, 'served', (api) => reanalyze(api, search, options));
  });
}
