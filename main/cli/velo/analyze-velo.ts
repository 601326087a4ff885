import type { Command } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import type { Alarm } from '../../../common/runs/trigger.js';
import { fastVeloSettingsSchema, pixelVeloSettingsSchema, type VeloResult } from '../../../common/velo/velo.js';
import { analyzeVelo, fileEvents, simulatedEvents, type VeloInput } from '../../analysis/velo/velo-analysis.js';
import { pixelVeloPipeline } from '../../pipelines/velo/pixels/pipeline.js';
import { fastVeloPipeline } from '../../pipelines/velo/strips/pipeline.js';
import { veloSimulationSchema } from '../../simulation/velo/simulation.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { LinesFile } from '../terminal/lines-file.js';
import { type GlobalOptions, optionsOf, wholeNumber } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { describeSettings, parseSettings, splitAssignment } from '../options/settings-text.js';
import { veloJson, veloReport } from './velo-report.js';

const SETTING_GROUPS = { settings: pixelVeloSettingsSchema, simulation: veloSimulationSchema };
const LISTED_FLAGS = 5;

interface Options extends GlobalOptions {
  eventsOut?: string;
  simulate?: number;
  compare?: boolean;
  set?: string[];
}

function workOf(
  files: string[],
  { simulate, set = [] }: Options,
): { pipeline: Pipeline; events: (onNote: typeof printNote) => Iterable<VeloInput> } {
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
      pipeline: pixelVeloPipeline(pixelVeloSettingsSchema.parse(settings)),
      events: (onNote) => fileEvents(files, onNote),
    };
  }
  if (files.length > 0) throw new InputError('--simulate', 'the simulator makes its own events', 'Leave out the files');
  const world = veloSimulationSchema.parse(simulation);
  const pipeline =
    world.sensors === 'pixels'
      ? pixelVeloPipeline(pixelVeloSettingsSchema.parse(settings))
      : fastVeloPipeline(fastVeloSettingsSchema.parse(settings));
  return { pipeline, events: () => simulatedEvents(world, simulate) };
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

function* untilInterrupted(events: Iterable<VeloInput>, interruption: AbortSignal): Generator<VeloInput> {
  for (const event of events) {
    if (interruption.aborted) throw new CommandFailure('Interrupted; nothing was written.', EXIT.interrupted);
    yield event;
  }
}

async function run(files: string[], options: Options): Promise<void> {
  const { pipeline, events } = workOf(files, options);
  if (options.compare && options.backend === 'cpu') {
    throw new InputError('--compare', 'it sets the GPU beside the CPU', 'Leave out --backend cpu');
  }
  const interruption = catchInterruption();
  const lines = options.eventsOut === undefined ? undefined : new LinesFile(options.eventsOut, files);
  const first = await analyzeVelo(
    pipeline,
    options.compare ? 'gpu' : options.backend,
    untilInterrupted(
      events((note) => printNote(`note: ${note}`)),
      interruption,
    ),
    {
      onResult: (result) => lines?.write(eventLine(result)),
      onAlarm: ({ what }: Alarm) => printNote(`alarm: ${what}`),
    },
  ).catch((error: unknown) => {
    lines?.close(false);
    throw error;
  });
  lines?.close(true);
  const again = untilInterrupted(
    events(() => undefined),
    interruption,
  );
  const cpu = options.compare ? await analyzeVelo(pipeline, 'cpu', again) : undefined;
  printResult(options, { ...veloJson(first), ...(cpu && { cpu: veloJson(cpu) }) }, () =>
    veloReport(cpu ? [first, cpu] : [first]),
  );

  const { flagged } = first;
  if (flagged.length === 0) return;
  const listed = flagged.slice(0, LISTED_FLAGS).map(({ name, status }) => `\n  ${name}: ${status}`);
  throw new CommandFailure(
    `Too large to reconstruct in full: ${flagged.length} of ${first.events} events. The others are complete.${listed.join('')}`,
  );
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
