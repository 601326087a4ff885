import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { type AnalysisRequest, analysisRequestSchema } from '../../../common/review/analysis.js';
import { triggerSettingsSchema } from '../../../common/trigger/trigger.js';
import { type AlignmentMethod, alignmentMethodSchema } from '../../../common/planes/alignment.js';
import { telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { InputError } from '../../../common/text/errors.js';
import { presetNames, setupPath } from '../../setup/load-setup.js';
import {
  addConstantOptions,
  type ConstantOptions,
  givenConstantsOf,
  requireOption,
} from '../options/constant-options.js';
import { type GlobalOptions, optionsOf, wholeNumber } from '../options/options.js';
import { repeated } from '../options/quantity-option.js';
import {
  addBuildingOptions,
  addFileOptions,
  buildingOf,
  type BuildingOptions,
  type FileOptions,
  fileReadingOf,
} from '../options/reading-options.js';
import { describeSettings, parseSettings, splitAssignment } from '../options/settings-text.js';
import { analyzeAndReport } from '../review/analyze-and-report.js';
import { addTableOptions } from '../review/table-outputs.js';

const SETTING_GROUPS = { settings: telescopeSettingsSchema, trigger: triggerSettingsSchema };

/** Settings that have a flag of their own: the option's name, its flag, and the setting. */
const SETTING_FLAGS = [
  ['momentum', '--momentum', 'momentum'],
  ['timeWindow', '--time-window', 'time-window'],
  ['finder', '--finder', 'finder'],
  ['fit', '--fit', 'fit'],
  ['missingPlanes', '--missing-planes', 'max-missing-planes'],
  ['maxChi2', '--max-chi2', 'max-chi2-per-ndf'],
  ['require', '--require', 'require'],
] as const;

interface Options
  extends
    GlobalOptions,
    FileOptions,
    BuildingOptions,
    ConstantOptions,
    Partial<Record<(typeof SETTING_FLAGS)[number][0], string>> {
  geometry?: string;
  simulate?: number;
  seed?: number;
  align?: boolean;
  alignmentMethod?: AlignmentMethod;
  geometryOut?: string;
  set?: string[];
}

function sourceOf(files: string[], options: Options): object {
  const { geometry, simulate, seed } = options;
  if (simulate !== undefined) {
    if (geometry === undefined && files.length === 0) return { kind: 'simulation', particles: simulate, seed };
    throw new InputError('--simulate', 'the simulator has its own geometry and hits', 'Leave out --geometry and files');
  }
  if (seed !== undefined)
    throw new InputError('--seed', 'only a simulation has one', 'Leave it out, or add --simulate');
  if (!geometry)
    throw new InputError('--geometry', 'missing', 'Name a Corryvreckan geometry file, or use --simulate N');
  if (files.length === 0) throw new InputError('FILE', 'missing', 'Name the files of hits');
  // The engine may be another process, in another directory.
  const geometryPath = presetNames().includes(geometry) ? setupPath(geometry) : resolve(geometry);
  const { decoderPaths, ...ofFiles } = fileReadingOf(options, files);
  const given = Object.entries({ ...ofFiles, ...buildingOf(options, files) }).filter(
    ([, value]) => value !== undefined,
  );
  // Left out if empty, since an engine of an older release that is still running would refuse the key.
  const reading = given.length > 0 && { reading: Object.fromEntries(given) };
  return { kind: 'files', geometryPath, hitPaths: files.map((path) => resolve(path)), decoderPaths, ...reading };
}

function requestOf(files: string[], options: Options): AnalysisRequest {
  const { data: request, error } = analysisRequestSchema.safeParse({
    source: { ...sourceOf(files, options), ...givenConstantsOf(options) },
    ...parseSettings(SETTING_GROUPS, [
      ...SETTING_FLAGS.flatMap(([option, place, key]) => {
        const text = options[option];
        return text === undefined ? [] : [{ key, text, place }];
      }),
      ...(options.set ?? []).map((text) => splitAssignment(text, '--set')),
    ]),
    pipeline: 'telescope',
    backend: options.backend,
    align: options.align,
    alignmentMethod: options.alignmentMethod,
    eta: options.eta,
  });
  if (error) throw new InputError(error.issues[0].path.join('.'), error.issues[0].message, 'See --help');
  return request;
}

export function addAnalyzeTelescope(analyze: Command): void {
  const command = analyze
    .command('telescope')
    .description('find tracks in a pixel telescope; measure residuals and efficiencies')
    .argument('[file...]', 'hits of one run, in any of the formats: EUDAQ2 .raw, CSV, HDF5, ROOT, Timepix3')
    .option('--geometry <file>', 'Corryvreckan geometry, or a setup for its planes and decoders');
  addBuildingOptions(addFileOptions(command))
    .option('--simulate <n>', 'simulate this many particles in place of geometry and files', wholeNumber(1, 1e9))
    .option('--seed <n>', 'seed of the simulation', wholeNumber(0, 2 ** 32 - 1))
    .option('--momentum <p>', 'beam momentum, such as 4GeV')
    .option('--time-window <t>', "largest spread of one track's hit times, such as 100ns")
    .option('--finder <kind>', 'road or exhaustive')
    .option('--fit <kind>', 'broken-lines or straight')
    .option('--missing-planes <n>', 'tracking planes that a track may lack')
    .option('--max-chi2 <x>', 'largest χ² per degree of freedom')
    .addOption(requireOption())
    .option('--align', 'mask hot pixels, find the orientation and align first')
    .addOption(
      new Option('--alignment-method <method>', 'implies --align')
        .choices(alignmentMethodSchema.options)
        .implies({ align: true }),
    )
    .option('--geometry-out <file>', 'write the final geometry and masks in Corryvreckan format');
  addTableOptions(addConstantOptions(command), 'telescope')
    .option('--set <key=value>', 'any setting below; may be repeated', repeated)
    .addHelpText('after', () => `\nSettings (defaults):\n${describeSettings(SETTING_GROUPS)}`)
    .action((files: string[]) => {
      const options = optionsOf<Options>(command);
      return analyzeAndReport(requestOf(files, options), options);
    });
}
