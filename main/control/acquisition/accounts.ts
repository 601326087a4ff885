import type { AlarmCondition } from '../../../common/devices/devices.js';
import type { AcquisitionStatus, SocketDrops, SourceAccount } from '../../../common/runs/acquisition.js';
import { TRACK_RATE_FIGURE } from '../../../common/runs/figures.js';
import { analysedShare, fullCount, withAnalysedShare } from '../../../common/runs/sampling.js';
import { sum } from '../../../common/statistics/sum.js';
import type { ReceiverReport } from '../../dataplane/receive/receiver-pool.js';
import type { RecorderReport } from '../../dataplane/record/recorder.js';
import type { DataLink } from '../../dataplane/data-link.js';
import type { ReconstructionReport } from './reconstruction-run.js';

/** What the threads last said about a run. */
export interface RunReports {
  run: number;
  elapsedS: number;
  isRecording: boolean;
  isOff?: boolean;
  links: DataLink[];
  receiver?: ReceiverReport;
  recorder?: RecorderReport;
  /** Known once the run has stopped. */
  sent?: Record<string, number>;
  error: string | null;
}

export function composeStatus(reports: RunReports, reconstruction: ReconstructionReport): AcquisitionStatus {
  const { run, elapsedS, receiver, recorder, error } = reports;
  const names = reports.links.flatMap((link) => link.sources);
  const sources = names.map((name, index) => sourceAccount(reports, name, index));
  const [received, passed, unrecorded] = (['received', 'recorded', 'unrecorded'] as const).map((field) =>
    sum(sources.map((source) => source[field])),
  );
  const overflowed = sum(receiver?.sources.map((source) => source.overflowed) ?? []);
  const dropped: Record<string, number> = reports.isOff
    ? { 'recording is off': unrecorded }
    : { 'ring full': overflowed, 'write failed': unrecorded - overflowed };
  const socketDrops = socketDropsOf(reports);
  const waiting = received - passed - unrecorded;
  const status = {
    run,
    elapsedS,
    sources,
    ...(receiver?.events ? { receivedEvents: receiver.events } : {}),
    malformedPackets: receiver?.malformedPackets ?? 0,
    ...(socketDrops.length > 0 && { socketDrops }),
    recording: {
      isRecording: reports.isRecording && error === null,
      ...(reports.isOff && { isOff: true }),
      bytes: recorder?.bytes ?? 0,
      error,
      accounts: [{ stage: 'recording', unit: 'packets', received, passed, waiting, dropped }],
    },
    ...reconstruction,
    conditions: [...reconstruction.conditions, ...conditionsOf(reports, names)],
  };
  return withSampling(status, receiver?.spanS ?? 0);
}

function socketDropsOf({ links, receiver }: RunReports): SocketDrops[] {
  return links.flatMap(({ device }, link) => {
    const packets = receiver?.socketDrops?.[link];
    return packets === undefined ? [] : [{ device, packets }];
  });
}

/** Marks what comes from a sample, and takes the track rate from the receiver's counts over its `spanS`. */
function withSampling(status: AcquisitionStatus, spanS: number): AcquisitionStatus {
  const { summary, sources } = status;
  const share = analysedShare(status);
  if (share === 1 && status.figures.length === 0) return status;
  const figures = withAnalysedShare(status.figures, share);
  if (share === 1 || !summary) return { ...status, figures };
  const tracks = summary.detectorTimeS === null ? undefined : fullCount(status, 'tracks')?.count;
  const arrivedShare = sum(sources.map(({ received }) => received)) / sum(sources.map((it) => it.received + it.lost));
  const trackRateHz = tracks === undefined || spanS === 0 ? null : tracks / arrivedShare / spanS;
  return {
    ...status,
    summary: { ...summary, analysedShare: share, trackRateHz },
    figures: figures.map((figure) =>
      figure.id === TRACK_RATE_FIGURE ? { ...figure, value: trackRateHz, basis: 'estimate' } : figure,
    ),
  };
}

const overflowOf = (packets: number): string =>
  `${packets} packets reached this computer, but found its socket's queue full`;

/** Why a stopped run is incomplete. */
export function problemsOf({ sources, recording, socketDrops = [] }: AcquisitionStatus, links: DataLink[]): string[] {
  const uncounted = links.flatMap((link) => (link.isUncounted ? link.sources : []));
  const problems = sources.flatMap(({ source, sent, received, lost, unrecorded }) => [
    sent === null && !uncounted.includes(source) && `${source}: its device did not say how many packets it sent`,
    sent !== null && received > sent && `${source}: ${received} packets arrived, but its device counted ${sent}`,
    lost > 0 && `${source}: ${lost} of ${received + lost} packets never arrived`,
    unrecorded > 0 && !recording.isOff && `${source}: ${unrecorded} packets arrived but were not recorded`,
  ]);
  const overflows = socketDrops.map(({ device, packets }) => packets > 0 && `${device}: ${overflowOf(packets)}`);
  return [recording.error !== null && `Recording failed: ${recording.error}`, ...problems, ...overflows].filter(
    (p) => p !== false,
  );
}

function sourceAccount(reports: RunReports, source: string, index: number): SourceAccount {
  const { receiver, recorder, sent: sentBy, isOff } = reports;
  const counts = receiver?.sources[index];
  const { received = 0, missing = 0, duplicates = 0, otherRun = 0, hits = 0, overflowed = 0 } = counts ?? {};
  const recorded = recorder?.recorded[index] ?? 0;
  const sent = sentBy?.[source] ?? null;
  const lost = sent === null ? missing : Math.max(0, sent - received);
  const unrecorded = sentBy || isOff ? received - recorded : overflowed + (recorder?.failed[index] ?? 0);
  const account = { source, sent, received, recorded, lost, unrecorded, duplicates, otherRun, hits };
  return counts?.overtaken ? { ...account, overtaken: counts.overtaken } : account;
}

function conditionsOf(reports: RunReports, names: string[]): AlarmCondition[] {
  const { receiver, recorder, isOff } = reports;
  const conditions: AlarmCondition[] = [...(receiver?.conditions ?? [])];
  for (const { device, packets } of socketDropsOf(reports)) {
    if (packets === 0) continue;
    conditions.push({
      code: 'socket-overflow',
      subject: device,
      severity: 'error',
      what: `${device}: ${overflowOf(packets)}. They are lost.`,
      remedy:
        'The network is not at fault. Stop other programs on this computer, and see what `beamdesk doctor` says of socket buffers.',
    });
  }
  receiver?.sources.forEach(({ reusedNumbers, stuckBit }, index) => {
    if (reusedNumbers === 0) return;
    const cause = stuckBit === null ? '' : `: bit ${stuckBit} of its counter is stuck`;
    conditions.push({
      code: 'sequence-fault',
      subject: names[index],
      severity: 'error',
      what: `${names[index]} sent ${reusedNumbers} packets under numbers that it had used before${cause}.`,
      remedy: "They are recorded, but losses cannot be told until the stop. Check the board's firmware and its link.",
    });
  });
  if (isOff) {
    conditions.push({
      code: 'recording-off',
      severity: 'warning',
      what: 'No data of this run are recorded.',
      remedy: 'Unless this is a test of speed, stop and set recording.keep to "everything".',
    });
  }
  if (recorder?.hasGivenUpSelecting) {
    const cause = recorder.hasFallenBehind
      ? 'The recorder or its disk fell behind and lost packets'
      : 'The reconstruction could not decide on every packet in time';
    conditions.push({
      code: 'recording-everything',
      severity: 'warning',
      what: `${cause}, so the rest of this run is recorded in full.`,
      remedy: 'The disk fills faster, and packets are lost if it cannot keep up. The next run selects again.',
    });
  }
  return conditions;
}
