import type { AlarmCondition } from '../../../../common/devices/devices.js';
import { type DeviceSetup, geometryOf, type Setup } from '../../../../common/setup/setup.js';
import { loadUserDecoder } from '../../../formats/eudaq/decoders/user-decoder.js';
import { describeRemark, EventDecoder } from '../../../formats/eudaq/event-decoder.js';
import { eventSourceOf, parseEventPacket } from '../../../formats/eudaq/event-source.js';
import { MalformedBytes } from '../../../formats/eudaq/fields.js';
import { MissingEvents } from '../../../formats/eudaq/missing-events.js';
import { RunBuilder } from '../../../formats/eudaq/run-builder.js';
import { hitTag } from '../../../formats/hit-packet.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { HitDecoder, HitSink } from '../building/decoder.js';
import type { HitInput } from '../building/frame-builder.js';

const ALARM_CODES = { unknown: 'no-decoder', undecodable: 'bad-events', 'no-plane': 'no-plane' };

/** Reads the events of a setup's EUDAQ2 device. A hit's time is its trigger's number. */
export function eudaqInput(device: DeviceSetup, setup: Setup): HitInput {
  const silenceMs = 1000 * eventSourceOf(device, setup).building.patienceS;
  return { createDecoder: () => createDecoder(device, setup), silenceMs };
}

function createDecoder(device: DeviceSetup, setup: Setup): HitDecoder {
  const userDecoders = (device.settings.decoders as string[]).map((path) => loadUserDecoder(setup.files[path], path));
  const decoder = new EventDecoder(geometryOf(setup), userDecoders);
  let times = new Float64Array(0);
  let words = new Uint32Array(0);
  let sink: HitSink;
  const eventSource = eventSourceOf(device, setup);
  const { maySkipTriggers, patienceS } = eventSource.building;
  const missing = new MissingEvents(decoder, maySkipTriggers, (...gap) => sink.addGap?.(...gap));
  /** The triggers of a dropped event are settled by then. */
  let doubtUntilMs = -Infinity;
  let hasDrops = false;

  const builder = new RunBuilder(eventSource, (event, triggers, stream) => {
    decoder.decode(event, () => `event ${event.counter}`);
    missing.note(triggers, stream);
    const { hits, hitCount } = decoder;
    if (times.length < 2 * hitCount) words = new Uint32Array((times = new Float64Array(4 * hitCount)).buffer);
    for (const trigger of triggers) {
      for (let hit = 0, at = 0; hit < hitCount; hit++, at += 4) {
        times[2 * hit] = trigger;
        words[at + 2] = (hits[at + 1] << 16) | hits[at + 2];
        words[at + 3] = hitTag(hits[at], hits[at + 3]);
      }
      sink.add(times, words, 0, hitCount);
    }
  });

  const decode = ({ bytes, arrivalMs, isAfterDrop }: Packet, to: HitSink): string | undefined => {
    sink = to;
    if (isAfterDrop) doubtUntilMs = arrivalMs + 1000 * patienceS;
    hasDrops = arrivalMs <= doubtUntilMs;
    try {
      const { event, source } = parseEventPacket(bytes);
      builder.add(event, source, arrivalMs);
    } catch (error) {
      if (error instanceof MalformedBytes) return 'not an event';
      throw error;
    }
    missing.settle(builder.completeBefore, hasDrops);
    sink.advance(builder.completeBefore);
    return undefined;
  };
  const flush = (to: HitSink, isCutShort = false): void => {
    sink = to;
    builder.flush();
    missing.settle(builder.endTrigger, hasDrops || isCutShort);
  };
  const conditions = (): AlarmCondition[] =>
    decoder.remarks.map((remark) => {
      const [what, remedy] = describeRemark(remark);
      const code = ALARM_CODES[remark.kind];
      return { code, subject: remark.subject, severity: 'warning', what, remedy: `${remedy} They are recorded.` };
    });
  return Object.assign(decode, { flush, conditions });
}
