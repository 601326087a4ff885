import type { AcquisitionStatus, SourceAccount } from '../../../common/runs/acquisition.js';
import type { Vitals } from '../../../common/alarms/alarms.js';
import type { AlarmCondition } from '../../../common/devices/devices.js';
import { counted } from '../../../common/text/format.js';
import type { Setup } from '../../../common/setup/setup.js';
import { sum } from '../../../common/statistics/sum.js';
import type { History } from '../../pipelines/watch/history.js';

/** An alarm about something that happened holds for this long after it. */
export const HOLD_MS = 10_000;
/** A gap may be a packet that was only overtaken. */
const REORDER_MS = 400;

/** Code is compiled as it first runs, which makes a run's first events late. */
const WARM_UP_MS = 4000;

const CONVINCING_PACKETS = 20;

const packetsText = (count: number): string => counted(count, 'packet', (packets) => packets.toLocaleString('en-US'));

export function lossAlarms(history: History): AlarmCondition[] {
  const alarms: AlarmCondition[] = [];
  const { status } = history.now;
  for (const { source, lost, unrecorded, duplicates } of status.sources) {
    const of = (field: keyof Omit<SourceAccount, 'source'>) => (then: AcquisitionStatus | undefined) =>
      then?.sources.find((account) => account.source === source)?.[field] ?? 0;
    // Where packets overtake each other all the time, some gap is always open, but none for long.
    const lostBefore = of('lost')(history.ago(REORDER_MS)?.status);
    const surelyLost = Math.min(lost, lostBefore - history.rise(REORDER_MS, of('overtaken')));
    if (surelyLost > of('lost')(history.ago(HOLD_MS)?.status)) {
      const what = `${packetsText(lost)} from ${source} never arrived in this run.`;
      const remedy =
        "Check the cable, the switch and the system's socket buffer size. The run will be marked incomplete.";
      alarms.push({ code: 'packet-loss', subject: source, severity: 'error', what, remedy });
    }
    if (!status.recording.isOff && history.rise(HOLD_MS, of('unrecorded')) > 0) {
      const what = `${packetsText(unrecorded)} from ${source} arrived but could not be recorded.`;
      const remedy = 'The disk is too slow or full. Stop other work on it, mask noisy pixels, or lower the rate.';
      alarms.push({ code: 'recording-loss', subject: source, severity: 'error', what, remedy });
    }
    if (history.rise(HOLD_MS, of('duplicates')) > 0) {
      const what = `${packetsText(duplicates)} from ${source} arrived twice in this run.`;
      const remedy = 'The copies are dropped, so the data is sound. Check the network for a loop or a mirrored port.';
      alarms.push({ code: 'duplicate-packets', subject: source, severity: 'warning', what, remedy });
    }
  }
  if (history.rise(HOLD_MS, (then) => then.malformedPackets) > 0) {
    const what = `${packetsText(status.malformedPackets)} in this run could not be read.`;
    const remedy = "Check the firmware's version, and that nothing else sends to the data port.";
    alarms.push({ code: 'malformed-packets', severity: 'warning', what, remedy });
  }
  if (status.recording.error !== null) {
    const what = `Recording has failed: ${status.recording.error}`;
    const remedy =
      'Reset and start again. If the disk is full, free some space first: what was written stays readable.';
    alarms.push({ code: 'recording-failed', severity: 'error', what, remedy });
  }
  return alarms;
}

/** A source that sends nothing while another does. With all quiet there is just no beam. */
export function silentSources(history: History, setup: Setup): AlarmCondition[] {
  const quietMs = 1000 * setup.alarms.silentPlaneS;
  if (!history.ago(quietMs)) return [];
  const packets = history.now.status.sources.map(({ source }, index) => ({
    source,
    rise: history.rise(quietMs, (status) => status.sources[index].received),
  }));
  if (!packets.some(({ rise }) => rise >= CONVINCING_PACKETS)) return [];
  return packets
    .filter(({ rise }) => rise === 0)
    .map(({ source }) => ({
      code: 'silent-source',
      subject: source,
      severity: 'error',
      what: `${source} sends no data, although other sources do.`,
      remedy: 'Check its power and its link. Meanwhile events are built without it, after the link timeout.',
    }));
}

function deadlineRemedy({ trigger }: AcquisitionStatus, setup: Setup): string {
  if (setup.trigger.lowLatency && trigger?.backend.software) {
    return 'A software GPU is much slower with trigger.low_latency. Turn that off, or use the back end "cpu".';
  }
  return 'See which stage is slow in the Trigger view. Shorten the batch timer, mask noisy channels, or use a GPU.';
}

/** Deadline misses and dropped data are different things, and alarm apart. */
export function reconstructionAlarms(history: History, setup: Setup): AlarmCondition[] {
  const alarms: AlarmCondition[] = [];
  const warmForMs = setup.trigger.lowLatency ? Infinity : history.now.atMs - history.firstEventAtMs - WARM_UP_MS;
  const spanMs = Math.max(0, Math.min(HOLD_MS, warmForMs));
  const events = history.rise(spanMs, (status) => status.trigger?.events ?? 0);
  const misses = history.rise(spanMs, (status) => status.trigger?.deadlineMisses ?? 0);
  if (misses > setup.alarms.deadlineMissShare * events) {
    alarms.push({
      code: 'deadline-misses',
      severity: 'warning',
      what: `${misses} of the last ${events} events were decided later than ${setup.trigger.deadlineMs} ms.`,
      remedy: deadlineRemedy(history.now.status, setup),
    });
  }
  const dropped = (status: AcquisitionStatus): number =>
    sum((status.trigger?.accounts ?? []).flatMap((account) => Object.values(account.dropped)));
  if (history.rise(HOLD_MS, dropped) > 0) {
    alarms.push({
      code: 'monitoring-loss',
      severity: 'warning',
      what: 'The live reconstruction is dropping data, so the plots show only a sample. The recording is not affected.',
      remedy: "The Trigger view's accounts give the reason. Replay the run later for the full numbers.",
    });
  }
  return alarms;
}

export function diskAlarms({ freeB, fullInS }: Vitals['disk'], setup: Setup): AlarmCondition[] {
  const isBelowReserve = freeB !== null && freeB < setup.recording.diskReserveB;
  if (freeB === null || (!isBelowReserve && (fullInS ?? Infinity) > setup.alarms.diskFullWithinS)) return [];
  const outlook = fullInS === null ? '' : `, and will be full in about ${Math.ceil(fullInS / 60)} min`;
  return [
    {
      code: 'disk-space',
      severity: isBelowReserve ? 'error' : 'warning',
      what: `The campaign's disk has ${Math.floor(freeB / 1e6).toLocaleString('en-US')} MB free${outlook}.`,
      remedy: 'Move older raw files or other data off it. Below the reserve, no run starts.',
    },
  ];
}
