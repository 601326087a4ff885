import type { Command } from 'commander';
import type { pipelineCommandGroup } from './pipeline-commands.js';

interface CommandGroup {
  names: string[];
  /** It opens a back end at once, so the search for a GPU begins while its modules load. */
  opensBackend?: boolean;
  /** Gives the function that adds these commands. */
  load: () => Promise<(program: Command) => void>;
}

const ofPipelines: typeof pipelineCommandGroup = async (...group) =>
  (await import('./pipeline-commands.js')).pipelineCommandGroup(...group);

/** In the order of the help. */
export const COMMAND_GROUPS: CommandGroup[] = [
  { names: ['serve'], load: async () => (await import('./engine/serve.js')).addServe },
  { names: ['shutdown'], load: async () => (await import('./engine/shutdown.js')).addShutdown },
  { names: ['share', 'webhook'], load: async () => (await import('./engine/remote.js')).addRemote },
  { names: ['doctor'], load: async () => (await import('./doctor/doctor.js')).addDoctor },
  { names: ['run'], load: async () => (await import('./runs/run.js')).addRun },
  { names: ['runs', 'rebuild'], load: async () => (await import('./runs/runs.js')).addRuns },
  { names: ['scan'], load: async () => (await import('./procedures/scan.js')).addScan },
  { names: ['scans'], load: async () => (await import('./procedures/scans.js')).addScans },
  { names: ['tune'], load: async () => (await import('./procedures/tune.js')).addTune },
  { names: ['tunings'], load: async () => (await import('./procedures/tune.js')).addTunings },
  { names: ['replay'], load: async () => (await import('./review/replay.js')).addReplay },
  { names: ['tag', 'reanalyze'], load: async () => (await import('./review/review.js')).addReview },
  { names: ['export'], load: async () => (await import('./review/export.js')).addExport },
  { names: ['get', 'set'], load: async () => (await import('./setups/parameters.js')).addParameters },
  {
    names: ['status', 'configure', 'ramp-up', 'start', 'take-data', 'stop', 'ramp-down', 'reset'],
    load: async () => (await import('./runs/state.js')).addStateCommands,
  },
  { names: ['note', 'report'], load: async () => (await import('./runs/logbook.js')).addLogbook },
  { names: ['inspect'], load: async () => (await import('./review/inspect.js')).addInspect },
  {
    names: ['analyze'],
    opensBackend: true,
    load: () => ofPipelines('analyze', 'reconstruct data files', 'addAnalyze'),
  },
  { names: ['analyses'], load: async () => (await import('./review/analyses.js')).addAnalyses },
  { names: ['setup'], load: async () => (await import('./setups/setup.js')).addSetup },
  { names: ['emulate'], load: async () => (await import('./setups/emulate.js')).addEmulate },
  { names: ['study'], load: () => ofPipelines('study', 'measure reconstruction on simulated events', 'addStudies') },
  { names: ['worker'], load: async () => (await import('./engine/worker.js')).addWorker },
  { names: ['bench'], load: async () => (await import('./bench/bench.js')).addBench },
  // Last, because commands inherit the settings that their parent has when they are added.
  { names: [], load: async () => (await import('./engine/console.js')).addConsole },
];
