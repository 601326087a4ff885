import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { z } from 'zod';
import type { analysisRequestSchema } from '../../../common/review/analysis.js';
import { InputError } from '../../../common/text/errors.js';
import type { BackendChoice } from '../../../common/trigger/trigger.js';
import {
  fastVeloSettingsSchema,
  pixelVeloSettingsSchema,
  type VeloResult,
  type VeloSettings,
} from '../../../common/velo/velo.js';
import { fileEvents, simulatedEvents, type VeloEvents } from '../../analysis/velo/events.js';
import { flaggedNotes, VeloInput } from '../../analysis/velo/input.js';
import { VELO_BATCHING } from '../../analysis/velo/reconstruct.js';
import { veloSimulationSchema } from '../../simulation/velo/simulation.js';
import { type GlobalOptions, optionsOf, wholeNumber } from '../options/options.js';
import { describeSettings, parseSettings, splitAssignment } from '../options/settings-text.js';
import { analyzeHere } from '../review/analyze-here.js';
import { CommandFailure } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { LinesFile } from '../terminal/lines-file.js';
import { printNote, printResult } from '../terminal/output.js';
import { type VeloAnalysis, veloJson, veloReport } from './velo-report.js';

const SETTING_GROUPS = { settings: pixelVeloSettingsSchema, simulation: veloSimulationSchema };

interface Options extends GlobalOptions {
  eventsOut?: string;
  simulate?: number;
  compare?: boolean;
  set?: string[];
}

function workOf(
  files: string[],
  { simulate, set = [] }: Options,
): { source: z.input<typeof analysisRequestSchema>['source']; events: VeloEvents; settings: VeloSettings } {
  const { settings = {}, simulation = {} } = parseSettings(
    SETTING_GROUPS,
    set.map((text) => splitAssignment(text, '--set')),
  );
  if (simulate === undefined) {
    if (files.length === 0)
      throw new InputError('FILE', 'missing', 'Name one JSON file per event, or use --simulate N');
    if (Object.keys(simulation).length > 0) {
      throw new InputError('--set', 'it names a setting of the simulator', 'Leave that out, or use --simulate N');
    }
    return {
      source: { kind: 'files', hitPaths: files.map((path) => resolve(path)) },
      events: fileEvents(files),
      settings: pixelVeloSettingsSchema.parse(settings),
    };
  }
  if (files.length > 0) throw new InputError('--simulate', 'the simulator makes its own events', 'Leave out the files');
  const world = veloSimulationSchema.parse(simulation);
  return {
    source: { kind: 'simulation', events: simulate, seed: world.seed, settings: world },
    events: simulatedEvents(world, simulate),
    settings: (world.sensors === 'pixels' ? pixelVeloSettingsSchema : fastVeloSettingsSchema).parse(settings),
  };
}

function eventLine({ status, tracks, vertices }: VeloResult): object {
  const short = (value: number): number => Number(value.toPrecision(7));
  return {
    tracks: tracks.map(({ hits }) => hits),
    status,
    states: tracks.map((track) => ({
      position_mm: [track.xMm, track.yMm].map(short),
      slopes: [track.slopeX, track.slopeY].map(short),
      backward: track.isBackward,
      vertex: track.vertex,
      ip_mm: track.impactParameterMm,
    })),
    vertices: vertices.map(({ xMm, yMm, zMm, tracks }) => ({ position_mm: [xMm, yMm, zMm].map(short), tracks })),
  };
}

async function run(files: string[], options: Options): Promise<void> {
  const { source, events, settings } = workOf(files, options);
  if (options.compare && options.backend === 'cpu') {
    throw new InputError('--compare', 'it sets the GPU beside the CPU', 'Leave out --backend cpu');
  }
  const interruption = catchInterruption();
  const storing: Promise<void>[] = [];
  const analyze = async (backend: BackendChoice, input: VeloInput): Promise<VeloAnalysis> => {
    const request = { pipeline: input.pipeline, source, settings, backend, trigger: VELO_BATCHING };
    const ended = await analyzeHere(options, request, input, interruption);
    storing.push(ended.stored);
    return { backend: ended.backend, ...input.tally, validation: ended.histograms };
  };

  const lines = options.eventsOut === undefined ? undefined : new LinesFile(options.eventsOut, files);
  const input = new VeloInput(events, settings, {
    onResult: (result) => lines?.write(eventLine(result)),
    onNote: (note) => printNote(`note: ${note}`),
  });
  const choice = options.compare && options.backend === 'auto' ? 'gpu' : options.backend;
  const first = await analyze(choice, input).catch((error: unknown) => {
    lines?.close(false);
    throw error;
  });
  lines?.close(true);
  const cpu = options.compare ? await analyze('cpu', new VeloInput(events, settings)) : undefined;
  printResult(options, { ...veloJson(first), ...(cpu && { cpu: veloJson(cpu) }) }, () =>
    veloReport(cpu ? [first, cpu] : [first]),
  );
  await Promise.all(storing);
  const [flagged] = flaggedNotes(first);
  if (flagged) throw new CommandFailure(flagged);
}

export function addAnalyzeVelo(analyze: Command): void {
  const command = analyze
    .command('velo')
    .description("find tracks and primary vertices in LHCb's VELO; validate them where there is truth")
    .argument('[file...]', 'pixel-VELO events as JSON, one to a file')
    .option('--events-out <file>', "write each event's tracks and vertices as a line of JSON")
    .option('--simulate <n>', 'simulate this many events in place of files', wholeNumber(1, 1e9))
    .option('--compare', 'run on the GPU and on the CPU, and report both')
    .option('--set <key=value>', 'any setting below; may be repeated', (text, all: string[] = []) => [...all, text])
    .addHelpText('after', () => `\nSettings (defaults):\n${describeSettings(SETTING_GROUPS)}`)
    .action((files: string[]) => run(files, optionsOf<Options>(command)));
}
