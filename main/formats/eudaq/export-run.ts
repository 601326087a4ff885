import { InputError } from '../../../common/text/errors.js';
import { eudaqDeviceOf } from '../../../common/eudaq/eudaq.js';
import { notingDamage, readPackets, readRunHeader } from '../raw/read-run.js';
import { Collector } from './collector.js';
import { loadUserDecoders } from './decoders/user-decoder.js';
import { decoderSourcesOf, eventSourceOf, parseEventPacket } from './event-source.js';
import { MalformedBytes } from './fields.js';

/** Writes a recorded run as an EUDAQ2 `.raw` file. Returns what the user should know. */
export function exportEudaqRun(rawPath: string, write: (bytes: Uint8Array) => void): string[] {
  const { run, setup } = readRunHeader(rawPath);
  const device = eudaqDeviceOf(setup);
  if (!device) throw new InputError(`run ${run}`, 'it was not taken from EUDAQ2 producers', 'Export its hits instead');
  const source = eventSourceOf(device, setup);
  const collector = new Collector(
    source,
    source.isRelayed ? [] : loadUserDecoders(decoderSourcesOf(device, setup)),
    run,
    write,
  );
  let unreadable = 0;
  const notes: string[] = [];
  for (const { bytes, arrivalMs } of readPackets(rawPath, undefined, notingDamage(notes))) {
    try {
      const { event, source: sender } = parseEventPacket(bytes);
      if (source.isRelayed) write(event.bytes);
      else collector.add(event, sender, arrivalMs);
    } catch (error) {
      if (!(error instanceof MalformedBytes)) throw error;
      unreadable++;
    }
  }
  collector.finish();
  return unreadable > 0 ? [...notes, `${unreadable} messages that are no raw events are left out.`] : notes;
}
