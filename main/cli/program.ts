import { Command, Option } from 'commander';
import { backendChoiceSchema } from '../../common/trigger.js';
import { defaultCampaignPath } from '../store/campaign-folder.js';
import { softwareVersion } from '../version.js';
import { addAnalyses } from './commands/analyses.js';
import { addAnalyzeRich } from './commands/analyze-rich.js';
import { addAnalyzeTelescope } from './commands/analyze-telescope.js';
import { addAnalyzeVelo } from './commands/analyze-velo.js';
import { addBench } from './commands/bench.js';
import { addConsole } from './commands/console.js';
import { addDoctor } from './commands/doctor.js';
import { addEmulate } from './commands/emulate.js';
import { addExport } from './commands/export.js';
import { addLogbook } from './commands/logbook.js';
import { addParameters } from './commands/parameters.js';
import { addRemote } from './commands/remote.js';
import { addReplay } from './commands/replay.js';
import { addReview } from './commands/review.js';
import { addRun } from './commands/run.js';
import { addRuns } from './commands/runs.js';
import { addScan } from './commands/scan.js';
import { addScans } from './commands/scans.js';
import { addServe } from './commands/serve.js';
import { addSetup } from './commands/setup.js';
import { addShutdown } from './commands/shutdown.js';
import { addStateCommands } from './commands/state.js';
import { addTune, addTunings } from './commands/tune.js';
import { addWorker } from './commands/worker.js';
import { addStudies } from './commands/study.js';

export function createProgram(): Command {
  const program = new Command('beamdesk')
    .description('Run control and live GPU reconstruction for testbeams. Without a command, opens the console.')
    .version(softwareVersion)
    .option('--json', 'print one JSON value on standard output')
    .option('--data <dir>', 'the campaign folder; BEAMDESK_DATA sets the default', defaultCampaignPath())
    .addOption(
      new Option('--backend <kind>', 'auto takes a hardware GPU, else the CPU')
        .choices(backendChoiceSchema.options)
        .default('auto'),
    )
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();

  addServe(program);
  addShutdown(program);
  addRemote(program);
  addDoctor(program);
  addRun(program);
  addRuns(program);
  addScan(program);
  addScans(program);
  addTune(program);
  addTunings(program);
  addReplay(program);
  addReview(program);
  addExport(program);
  addParameters(program);
  addStateCommands(program);
  addLogbook(program);
  const analyze = program.command('analyze').description('reconstruct data files');
  addAnalyzeTelescope(analyze);
  addAnalyzeRich(analyze);
  addAnalyzeVelo(analyze);
  addAnalyses(program);
  addSetup(program);
  addEmulate(program);
  addStudies(program);
  addWorker(program);
  addBench(program);
  // Last, because commands inherit the settings that their parent has when they are added.
  addConsole(program);
  return program;
}
