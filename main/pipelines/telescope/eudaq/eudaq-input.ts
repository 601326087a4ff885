import type { AlarmCondition } from '../../../../common/devices/devices.js';
import { type DeviceSetup, geometryOf, type Setup } from '../../../../common/setup/setup.js';
import { telescopeSettingsOf } from '../../../../common/telescope/telescope.js';
import { loadUserDecoders } from '../../../formats/eudaq/decoders/user-decoder.js';
import { decoderSourcesOf, eventSourceOf, parseEventPacket } from '../../../formats/eudaq/event-source.js';
import { MalformedBytes } from '../../../formats/eudaq/fields.js';
import { describeRemark } from '../../../formats/eudaq/remarks.js';
import { outOfStepAlarm, RunBuilder } from '../../../formats/eudaq/run-builder.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { HitDecoder, HitSink } from '../building/decoder.js';
import type { HitInput } from '../building/frame-builder.js';
import { StepWatch } from './step-watch.js';
import { TimedFeed } from './timed-feed.js';
import { type HitFeed, TriggeredFeed } from './triggered-feed.js';

const ALARM_CODES = {
  unknown: 'no-decoder',
  undecodable: 'bad-events',
  'no-plane': 'no-plane',
  'shared-plane': 'shared-plane',
};

/** Reads the events of a setup's EUDAQ2 device. A hit's time is its trigger's number, or with `triggerless` its own. */
export function eudaqInput(device: DeviceSetup, setup: Setup): HitInput {
  const silenceMs = 1000 * eventSourceOf(device, setup).building.patienceS;
  return { createDecoder: () => createDecoder(device, setup), silenceMs };
}

function createDecoder(device: DeviceSetup, setup: Setup): HitDecoder {
  const eventSource = eventSourceOf(device, setup);
  const { patienceS, triggerless } = eventSource.building;
  const geometry = geometryOf(setup);
  const watch = new StepWatch(geometry, eventSource.building, telescopeSettingsOf(setup).timeWindowNs);
  const take: HitFeed['take'] = (part, triggers, stream, ranges) => {
    watch.sender = stream?.name ?? '';
    feed.take(part, triggers, stream, ranges);
  };
  const builder = new RunBuilder(eventSource, take, {
    planes: geometry,
    scripts: loadUserDecoders(decoderSourcesOf(device, setup)),
  });
  const feed: HitFeed = triggerless
    ? new TimedFeed(builder, eventSource, watch)
    : new TriggeredFeed(builder, watch, geometry);
  /** The triggers of a dropped event are settled by then. */
  let doubtUntilMs = -Infinity;
  let lastArrivalMs = -Infinity;

  const decode = ({ bytes, arrivalMs, isAfterDrop }: Packet, sink: HitSink): string | undefined => {
    watch.sink = sink;
    watch.arrivalMs = lastArrivalMs = arrivalMs;
    if (isAfterDrop) doubtUntilMs = arrivalMs + 1000 * patienceS;
    try {
      const { event, source } = parseEventPacket(bytes);
      builder.add(event, source, arrivalMs);
    } catch (error) {
      if (error instanceof MalformedBytes) return 'not an event';
      throw error;
    }
    feed.advance(arrivalMs <= doubtUntilMs);
    return undefined;
  };
  const flush = (sink: HitSink, isCutShort = false): void => {
    watch.sink = sink;
    builder.flush();
    feed.flush(isCutShort || (doubtUntilMs > -Infinity && lastArrivalMs <= doubtUntilMs));
    watch.flush();
  };
  const conditions = (): AlarmCondition[] => {
    const remarks = builder.remarks(geometry.planes).flatMap((remark): AlarmCondition | [] => {
      // Single words are lost in every run, such as those left in a readout's buffers at its start.
      if (remark.kind === 'passed-over') return [];
      const [what, remedy] = describeRemark(remark);
      const code = ALARM_CODES[remark.kind];
      return { code, subject: remark.subject, severity: 'warning', what, remedy: `${remedy} They are recorded.` };
    });
    // The recorder watches all other streams. Here, events that were dropped would pass for a producer's fault.
    const faults = doubtUntilMs > -Infinity ? [] : builder.faults(lastArrivalMs).filter((it) => it.needsScript);
    return [...remarks, ...faults.map(outOfStepAlarm), ...watch.conditions(), ...(feed.conditions?.() ?? [])];
  };
  return Object.assign(decode, { flush, conditions });
}
