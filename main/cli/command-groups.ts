import type { Command } from 'commander';

interface CommandGroup {
  names: string[];
  /** Gives the function that adds these commands. */
  load: () => Promise<(program: Command) => void>;
}

/** In the order of the help. */
export const COMMAND_GROUPS: CommandGroup[] = [
  { names: ['serve'], load: async () => (await import('./commands/serve.js')).addServe },
  { names: ['shutdown'], load: async () => (await import('./commands/shutdown.js')).addShutdown },
  { names: ['share', 'webhook'], load: async () => (await import('./commands/remote.js')).addRemote },
  { names: ['doctor'], load: async () => (await import('./commands/doctor.js')).addDoctor },
  { names: ['run'], load: async () => (await import('./commands/run.js')).addRun },
  { names: ['runs', 'rebuild'], load: async () => (await import('./commands/runs.js')).addRuns },
  { names: ['scan'], load: async () => (await import('./commands/scan.js')).addScan },
  { names: ['scans'], load: async () => (await import('./commands/scans.js')).addScans },
  { names: ['tune'], load: async () => (await import('./commands/tune.js')).addTune },
  { names: ['tunings'], load: async () => (await import('./commands/tune.js')).addTunings },
  { names: ['replay'], load: async () => (await import('./commands/replay.js')).addReplay },
  { names: ['tag', 'reanalyze'], load: async () => (await import('./commands/review.js')).addReview },
  { names: ['export'], load: async () => (await import('./commands/export.js')).addExport },
  { names: ['get', 'set'], load: async () => (await import('./commands/parameters.js')).addParameters },
  {
    names: ['status', 'configure', 'ramp-up', 'start', 'take-data', 'stop', 'ramp-down', 'reset'],
    load: async () => (await import('./commands/state.js')).addStateCommands,
  },
  { names: ['note', 'report'], load: async () => (await import('./commands/logbook.js')).addLogbook },
  { names: ['analyze'], load: async () => (await import('./commands/analyze.js')).addAnalyze },
  { names: ['analyses'], load: async () => (await import('./commands/analyses.js')).addAnalyses },
  { names: ['setup'], load: async () => (await import('./commands/setup.js')).addSetup },
  { names: ['emulate'], load: async () => (await import('./commands/emulate.js')).addEmulate },
  { names: ['study'], load: async () => (await import('./commands/study.js')).addStudies },
  { names: ['worker'], load: async () => (await import('./commands/worker.js')).addWorker },
  { names: ['bench'], load: async () => (await import('./commands/bench.js')).addBench },
  // Last, because commands inherit the settings that their parent has when they are added.
  { names: [], load: async () => (await import('./commands/console.js')).addConsole },
];
