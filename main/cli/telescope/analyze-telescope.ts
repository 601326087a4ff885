import { accessSync, constants } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { type AnalysisRequest, analysisRequestSchema } from '../../../common/review/analysis.js';
import { InputError } from '../../../common/text/errors.js';
import {
  type AlignmentMethod,
  alignmentMethodSchema,
  telescopeSettingsSchema,
} from '../../../common/telescope/telescope.js';
import { triggerSettingsSchema } from '../../../common/runs/trigger.js';
import { writeGeometry } from '../../formats/corryvreckan/geometry.js';
import { presetNames, setupPath } from '../../setup/load-setup.js';
import { withCampaign } from '../engine/campaign.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { followAnalysis } from '../review/follow-analysis.js';
import { catchInterruption } from '../terminal/interruption.js';
import { type GlobalOptions, optionsOf, wholeNumber } from '../options/options.js';
import { printResult } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { repeated } from '../options/quantity-option.js';
import { describeSettings, parseSettings, splitAssignment } from '../options/settings-text.js';
import { telescopeReport } from './telescope-report.js';
import { telescopeJson } from './telescope-result.js';

const SETTING_GROUPS = { settings: telescopeSettingsSchema, trigger: triggerSettingsSchema };

/** Settings that have a flag of their own: the option's name, its flag, and the setting. */
const SETTING_FLAGS = [
  ['momentum', '--momentum', 'momentum'],
  ['timeWindow', '--time-window', 'time-window'],
  ['finder', '--finder', 'finder'],
  ['fit', '--fit', 'fit'],
  ['missingPlanes', '--missing-planes', 'max-missing-planes'],
  ['maxChi2', '--max-chi2', 'max-chi2-per-ndf'],
] as const;

interface Options extends GlobalOptions, Partial<Record<(typeof SETTING_FLAGS)[number][0], string>> {
  geometry?: string;
  simulate?: number;
  seed?: number;
  align?: boolean;
  alignmentMethod?: AlignmentMethod;
  geometryOut?: string;
  decoder?: string[];
  set?: string[];
}

function sourceOf(files: string[], { geometry, simulate, seed, decoder }: Options): object {
  if (simulate !== undefined) {
    if (geometry === undefined && files.length === 0) return { kind: 'simulation', particles: simulate, seed };
    throw new InputError('--simulate', 'the simulator has its own geometry and hits', 'Leave out --geometry and files');
  }
  if (seed !== undefined)
    throw new InputError('--seed', 'only a simulation has one', 'Leave it out, or add --simulate');
  if (!geometry)
    throw new InputError('--geometry', 'missing', 'Name a Corryvreckan geometry file, or use --simulate N');
  if (files.length === 0) throw new InputError('FILE', 'missing', 'Name a CSV, EUDAQ2 or HDF5 file');
  // The engine may be another process, in another directory.
  const geometryPath = presetNames().includes(geometry) ? setupPath(geometry) : resolve(geometry);
  const [hitPaths, decoderPaths] = [files, decoder].map((paths) => paths?.map((path) => resolve(path)));
  return { kind: 'files', geometryPath, hitPaths, decoderPaths };
}

function requestOf(files: string[], options: Options): AnalysisRequest {
  const { data: request, error } = analysisRequestSchema.safeParse({
    source: sourceOf(files, options),
    ...parseSettings(SETTING_GROUPS, [
      ...SETTING_FLAGS.flatMap(([option, place, key]) => {
        const text = options[option];
        return text === undefined ? [] : [{ key, text, place }];
      }),
      ...(options.set ?? []).map((text) => splitAssignment(text, '--set')),
    ]),
    backend: options.backend,
    align: options.align,
    alignmentMethod: options.alignmentMethod,
  });
  if (error) throw new InputError(error.issues[0].path.join('.'), error.issues[0].message, 'See --help');
  return request;
}

/** Fails before a long analysis rather than after it. */
function checkFolderOf(outputPath: string): void {
  try {
    accessSync(dirname(resolve(outputPath)), constants.W_OK);
  } catch {
    throw new InputError(outputPath, 'its folder is missing or read-only', 'Create it, or change --geometry-out');
  }
}

/** Carries out the request, and prints its result. */
export async function analyzeTelescope(request: AnalysisRequest, options: Options): Promise<void> {
  if (options.geometryOut) checkFolderOf(options.geometryOut);
  const progress = new Progress();
  const record = await withCampaign(options.data, async (campaign) => {
    const interruption = catchInterruption();
    const ended = await followAnalysis(campaign, request, progress, interruption).finally(() => progress.clear());
    return { ...ended, wasInterrupted: interruption.aborted };
  });

  const { phase, error, alignment, geometry, damage = [] } = record.snapshot;
  if (error) throw new CommandFailure(error.message, error.isInput ? EXIT.badInput : EXIT.failure);
  printResult(options, telescopeJson(record), () => telescopeReport(record));

  const unwritten = options.geometryOut ? ` ${options.geometryOut} was not written.` : '';
  if (phase === 'stopped') {
    const message = `Stopped early; analysis ${record.id} holds what was done.${unwritten}`;
    throw new CommandFailure(message, record.wasInterrupted ? EXIT.interrupted : EXIT.failure);
  }
  if (alignment?.status === 'failed') {
    throw new CommandFailure(
      `Alignment failed: ${alignment.reason}\nThe result uses the geometry as given.${unwritten}`,
    );
  }
  if (options.geometryOut && geometry) {
    writeGeometry(geometry, options.geometryOut);
  }
  if (damage.length > 0)
    throw new CommandFailure([...damage, 'The result holds what comes before.'].join('\n'), EXIT.badInput);
}

export function addAnalyzeTelescope(analyze: Command): void {
  const command = analyze
    .command('telescope')
    .description('find tracks in a pixel telescope; measure residuals and efficiencies')
    .argument('[file...]', "hits: CSV, EUDAQ2 .raw, pymosa, or one SiLab HDF5 table per plane in the geometry's order")
    .option('--geometry <file>', 'Corryvreckan geometry, or a setup for its planes and decoders')
    .option('--decoder <file>', 'script that decodes a further kind of EUDAQ2 event; may be repeated', repeated)
    .option('--simulate <n>', 'simulate this many particles in place of geometry and files', wholeNumber(1, 1e9))
    .option('--seed <n>', 'seed of the simulation', wholeNumber(0, 2 ** 32 - 1))
    .option('--momentum <p>', 'beam momentum, such as 4GeV')
    .option('--time-window <t>', "largest spread of one track's hit times, such as 100ns")
    .option('--finder <kind>', 'road or exhaustive')
    .option('--fit <kind>', 'broken-lines or straight')
    .option('--missing-planes <n>', 'tracking planes that a track may lack')
    .option('--max-chi2 <x>', 'largest χ² per degree of freedom')
    .option('--align', 'mask hot pixels, find the orientation and align first')
    .addOption(
      new Option('--alignment-method <method>', 'implies --align')
        .choices(alignmentMethodSchema.options)
        .implies({ align: true }),
    )
    .option('--geometry-out <file>', 'write the final geometry and masks in Corryvreckan format')
    .option('--set <key=value>', 'any setting below; may be repeated', repeated)
    .addHelpText('after', () => `\nSettings (defaults):\n${describeSettings(SETTING_GROUPS)}`)
    .action((files: string[]) => {
      const options = optionsOf<Options>(command);
      return analyzeTelescope(requestOf(files, options), options);
    });
}
