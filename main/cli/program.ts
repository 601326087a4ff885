import { Command, Option } from 'commander';
import { backendChoiceSchema } from '../../common/trigger/trigger.js';
import { defaultCampaignPath } from '../campaign/store/campaign-folder.js';
import { probeAhead } from '../dataplane/backends/gpu/vulkan-drivers.js';
import { softwareVersion } from '../runtime/version.js';
import { COMMAND_GROUPS } from './command-groups.js';

/** With only the command that `words` name, since loading them all takes a second. Without one, with all. */
export async function createProgram(words: readonly string[] = []): Promise<Command> {
  const program = new Command('beamdesk')
    .description('Run control and live GPU reconstruction for testbeams. Without a command, opens the console.')
    .version(softwareVersion)
    .option('--json', 'print one JSON value on standard output')
    .option('--data <dir>', 'the campaign folder; BEAMDESK_DATA sets the default', defaultCampaignPath())
    .addOption(
      new Option('--backend <kind>', 'auto takes a hardware GPU, else the CPU; vulkan is gpu without WebGPU')
        .choices(backendChoiceSchema.options)
        .default('auto'),
    )
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();

  const valuedFlags = program.options.filter(({ required }) => required).map(({ long }) => long);
  const name = words.find((word, at) => !word.startsWith('-') && !valuedFlags.includes(words[at - 1]));
  const named = COMMAND_GROUPS.find(({ names }) => names.some((known) => known === name));
  if (named?.opensBackend && !/--backend[ =]cpu|--help/.test(words.join(' '))) probeAhead();
  for (const { load } of named ? [named] : COMMAND_GROUPS) (await load())(program);
  return program;
}
