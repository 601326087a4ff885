import type { Geometry } from '../../common/geometry/geometry.js';
import type { Recording, RunSource } from '../../common/review/analysis.js';
import { flagsOf } from '../../common/runs/runs.js';
import { geometryOf, modeOf } from '../../common/setup/setup.js';
import { messageOf } from '../../common/text/errors.js';
import type { Trigger } from '../dataplane/batch/trigger.js';
import { GAP_LINK } from '../formats/gap-packet.js';
import { notingDamage, readPackets, readRunSummary, type RunSummary } from '../formats/raw/read-run.js';
import { type RawPacket, UNBIASED_LINK } from '../formats/raw/records.js';
import { definitionOf } from '../pipelines/definitions.js';
import { changedPipeline, livePipeline } from '../pipelines/live-pipelines.js';
import type { Conditions, PixelPlanes } from '../pipelines/pixel-planes.js';
import { validatedPipeline } from '../simulation/pipeline-simulation.js';
import type { AnalysisInput, AnalysisPass, PassOptions } from './analysis-input.js';
import { type Cue, RecordedSource } from './recorded-source.js';
import { type Override, overrideFor } from './run-overrides.js';

/** Those that are about the recorded data, and so hold for a replay too. */
const DATA_ALARMS = [
  'out-of-step',
  'unreadable-data',
  'no-decoder',
  'bad-events',
  'no-plane',
  'shared-plane',
  'unknown-producer',
];

/** A recorded run of any pipeline, to be reconstructed as it was online, or with the request's overrides. */
export class RunInput implements AnalysisInput {
  readonly pipeline: string;
  readonly notes: string[];
  readonly recording: Recording;
  readonly hits: AnalysisInput['hits'];
  private readonly run: RunSummary;
  private readonly planes: PixelPlanes | undefined;
  private readonly override: Override;
  private reading: Generator<RawPacket> | undefined;

  constructor(private readonly source: RunSource) {
    const run = (this.run = readRunSummary(source.rawPath));
    this.pipeline = run.setup.pipeline.kind;
    const planes = (this.planes = definitionOf(this.pipeline).planes);
    this.hits = planes && (() => planes.decodeHits(run.setup, this.read()));
    this.recording = { mode: modeOf(run.setup), status: run.status, flags: flagsOf(run.events) };
    this.notes = [...notesOn(run, source), ...(source.notes ?? [])];
    this.override = overrideFor(run.setup, source, this.notes);
  }

  conditions(aligned?: Geometry): Conditions {
    const setup = this.override(this.run.setup, aligned);
    const { settings } = setup.pipeline;
    return this.planes ? { settings, geometry: geometryOf(setup), timing: this.planes.timingOf(setup) } : { settings };
  }

  /** Changes conditions where the run did. */
  async createPass({ aligned, onProgress, isDetailed }: PassOptions): Promise<AnalysisPass> {
    const { run, source } = this;
    const setup = this.override(run.setup, aligned);
    const options = { isDetailed, isSelection: setup.recording.keep === 'triggered' };
    const pipeline = isDetailed ? livePipeline(setup, options) : await validatedPipeline(setup, options);
    const swaps = run.changes.flatMap((change, index) => {
      try {
        const setup = this.override(change.setup, aligned);
        return [{ ...change, setup, pipeline: changedPipeline(pipeline, setup, options) }];
      } catch (error) {
        const note = `Change ${index + 1} of the setup is left out: ${messageOf(error)}`;
        if (!this.notes.includes(note)) this.notes.push(note);
        return [];
      }
    });
    // The recorded event numbers do not count the events that other conditions build.
    const buildsOthers = this.planes && (aligned ?? source.geometry ?? source.settings);
    const isByEvent = !buildsOthers && swaps.every(({ atEvent }) => atEvent !== undefined);
    const cues: Cue[] = [];
    const plan = (trigger: Trigger): void => {
      for (const swap of swaps) {
        if (isByEvent) trigger.swapAt(swap.pipeline, swap.atEvent);
        else cues.push({ arrivalMs: swap.arrivalMs, act: () => trigger.swapAt(swap.pipeline) });
      }
    };
    const last = swaps.at(-1) ?? { setup, pipeline };
    const packets = new RecordedSource(this.read(onProgress), cues);
    return { pipeline, source: packets, plan, last: last.pipeline, settings: last.setup.pipeline.settings };
  }

  close(): void {
    this.reading?.return(undefined);
  }

  /** Closes the file of a pass that was cut short. */
  private read(onProgress?: (share: number) => void): Generator<RawPacket> {
    this.close();
    const packets = readPackets(this.source.rawPath, onProgress, notingDamage(this.notes));
    const isSample = this.source.unbiasedOnly && this.run.setup.recording.keep === 'triggered';
    const sampleOf = definitionOf(this.pipeline).thinning?.unbiasedPackets ?? unbiased;
    return (this.reading = isSample ? sampleOf(packets, this.run.setup) : packets);
  }
}

function* unbiased(packets: Iterable<RawPacket>): Generator<RawPacket> {
  for (const packet of packets) if (packet.link === UNBIASED_LINK || packet.link === GAP_LINK) yield packet;
}

function notesOn({ run, status, problems, setup, final }: RunSummary, { unbiasedOnly }: RunSource): string[] {
  const notes = status === 'complete' ? [] : [`Run ${run} is ${status}.`, ...problems.map((problem) => `${problem}.`)];
  for (const { code, what } of final?.conditions ?? []) if (DATA_ALARMS.includes(code)) notes.push(what);
  if (setup.recording.keep === 'everything') return notes;
  if (setup.recording.keep === 'nothing')
    return [...notes, `Run ${run} recorded no data: recording.keep was "nothing".`];
  const [unit, biased] = definitionOf(setup.pipeline.kind).planes
    ? ['frame', 'efficiencies and hit maps']
    : ['event', 'every share and plot'];
  const selection = unbiasedOnly
    ? `This is the unbiased sample of run ${run}: one ${unit} in ${setup.recording.prescale}.`
    : `Run ${run} kept triggered ${unit}s, which biases ${biased}. Its unbiased sample does not.`;
  return [...notes, selection];
}
