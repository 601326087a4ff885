import type { Recording, RunSource } from '../../common/review/analysis.js';
import type { Geometry } from '../../common/geometry/geometry.js';
import { flagsOf } from '../../common/runs/runs.js';
import { modeOf, type Setup } from '../../common/setup/setup.js';
import type { Timing } from '../../common/telescope/telescope.js';
import { LiveTelescope, telescopeSetupOf } from '../pipelines/telescope/live-telescope.js';
import { GAP_LINK } from '../formats/gap-packet.js';
import type { HitSource, SourcePacket } from '../formats/hit-source.js';
import { notingDamage, readPackets, readRunSummary, type RunSummary } from '../formats/raw/read-run.js';
import { type RawPacket, UNBIASED_LINK } from '../formats/raw/records.js';
import type { TelescopeSetup } from '../pipelines/telescope/model.js';
import type { Trigger, TriggerOptions } from '../dataplane/batch/trigger.js';
import { decodedHits } from '../pipelines/telescope/offline/decoded-hits.js';
import { replayTrigger } from './replay-trigger.js';
import { overridden, withAlignment } from '../pipelines/telescope/offline/run-overrides.js';

/** Those that are about the recorded data, and so hold for a replay too. */
const DATA_ALARMS = ['out-of-step', 'unreadable-data', 'no-decoder', 'bad-events', 'no-plane'];

/** A recorded run, to be reconstructed as it was online, or with the request's overrides. */
export class RunReplay implements HitSource {
  readonly timing: Timing;
  readonly notes: string[];
  readonly recording: Recording;
  /** As at the start of the run. */
  readonly telescope: TelescopeSetup;
  private readonly run: RunSummary;
  private reading: Generator<RawPacket> | undefined;

  constructor(private readonly source: RunSource) {
    this.run = readRunSummary(source.rawPath);
    this.telescope = overridden(telescopeSetupOf(this.run.setup), source);
    this.timing = this.telescope.timing;
    this.recording = recordingOf(this.run);
    this.notes = notesOn(this.run, source);
  }

  /** One pass over the run. `pipeline` holds the conditions that it ends with. */
  createPass(
    { keepTracks, ...options }: Omit<TriggerOptions, 'pipeline' | 'source'> & Pick<TelescopeSetup, 'keepTracks'>,
    aligned: Geometry | undefined,
    onProgress: (share: number) => void,
  ): { trigger: Trigger; pipeline: LiveTelescope } {
    const { run, source } = this;
    const telescopeOf = (setup: Setup): TelescopeSetup => {
      const telescope = { ...overridden(telescopeSetupOf(setup), source), keepTracks };
      return aligned ? withAlignment(telescope, aligned) : telescope;
    };
    const first = new LiveTelescope(run.setup, telescopeOf(run.setup));
    const changed = (setup: Setup): LiveTelescope => first.changed(setup, telescopeOf(setup));
    const isAsOnline = !aligned && !source.geometry && !source.settings;
    const packets = this.read(onProgress);
    return replayTrigger({ changes: run.changes, packets, first, changed, isAsOnline, notes: this.notes }, options);
  }

  /** The decoded hits, for alignment. */
  *packets(): Generator<SourcePacket> {
    let progress = 0;
    const packets = this.read((share) => (progress = share));
    for (const bytes of decodedHits(this.run.setup, packets)) yield { bytes, progress };
  }

  close(): void {
    this.reading?.return(undefined);
  }

  /** Closes the file of a pass that was cut short. */
  private read(onProgress: (share: number) => void): Generator<RawPacket> {
    this.close();
    const packets = readPackets(this.source.rawPath, onProgress, notingDamage(this.notes));
    const isSample = this.source.unbiasedOnly && this.run.setup.recording.keep === 'triggered';
    return (this.reading = isSample ? unbiased(packets) : packets);
  }
}

function* unbiased(packets: Iterable<RawPacket>): Generator<RawPacket> {
  for (const packet of packets) if (packet.link === UNBIASED_LINK || packet.link === GAP_LINK) yield packet;
}

export function recordingOf({ setup, status, events }: RunSummary): Recording {
  return { mode: modeOf(setup), status, flags: flagsOf(events) };
}

function notesOn({ run, status, problems, setup, final }: RunSummary, { unbiasedOnly }: RunSource): string[] {
  const notes = status === 'complete' ? [] : [`Run ${run} is ${status}.`, ...problems.map((problem) => `${problem}.`)];
  for (const { code, what } of final?.conditions ?? []) if (DATA_ALARMS.includes(code)) notes.push(what);
  if (setup.recording.keep === 'everything') return notes;
  const selection = unbiasedOnly
    ? `This is the unbiased sample of run ${run}: one frame in ${setup.recording.prescale}.`
    : `Run ${run} kept triggered frames, which biases efficiencies and hit maps. Its unbiased sample does not.`;
  return [...notes, selection];
}
