import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import {
  type RichSettings,
  richSettingsSchema,
  type RingFinder,
  ringFinderSchema,
  THESIS_CUTS,
} from '../../../common/rich/rich.js';
import { describeSettings, parseSettings, splitAssignment } from '../options/settings-text.js';

/** Pairs have flags of their own. */
const SETTING_GROUPS = { rich: richSettingsSchema.omit({ juraOffsetMm: true, saleveOffsetMm: true }) };

export interface RichOptions {
  finder?: RingFinder;
  thesisCuts?: boolean;
  juraOffset?: [number, number];
  saleveOffset?: [number, number];
  set?: string[];
}

function offsetMm(text: string): [number, number] {
  const cells = text.split(',').map((cell) => Number(cell.replace(/mm\s*$/, '').trim() || NaN));
  const { data } = richSettingsSchema.shape.juraOffsetMm.safeParse(cells);
  if (!data) throw new InvalidArgumentError('Give x and y in mm, such as 146.8,19.8.');
  return data;
}

export function addRichOptions(command: Command): Command {
  return command
    .addOption(new Option('--finder <kind>', 'the ring finder').choices(ringFinderSchema.options))
    .option('--jura-offset <x,y>', 'mirror offset of the Jura flange, in mm', offsetMm)
    .option('--saleve-offset <x,y>', 'mirror offset of the Salève flange, in mm', offsetMm)
    .option('--set <key=value>', 'any setting below; may be repeated', (text, all: string[] = []) => [...all, text])
    .addHelpText('after', () => `\nSettings (defaults):\n${describeSettings(SETTING_GROUPS)}`);
}

export function richSettingsOf(options: RichOptions): RichSettings {
  const { rich } = parseSettings(SETTING_GROUPS, [
    ...(options.finder ? [{ key: 'finder', text: options.finder, place: '--finder' }] : []),
    ...(options.set ?? []).map((text) => splitAssignment(text, '--set')),
  ]);
  const offsets = { juraOffsetMm: options.juraOffset, saleveOffsetMm: options.saleveOffset };
  const settings = richSettingsSchema.parse({ ...(options.thesisCuts ? THESIS_CUTS : {}), ...offsets, ...rich });
  if (settings.minRadiusMm < settings.maxRadiusMm) return settings;
  const problem = `min-radius ${settings.minRadiusMm}mm is not below max-radius ${settings.maxRadiusMm}mm`;
  throw new InputError('--set', problem, 'Change one of the two');
}
