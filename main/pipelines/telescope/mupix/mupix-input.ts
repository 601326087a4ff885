import type { HitWordLayout } from '../../../../common/setup/chip.js';
import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import type { Setup } from '../../../../common/setup/setup.js';
import { readHeader, readWatermarkNs, SCINTILLATOR_HIT_WORD } from '../../../formats/mupix/packet.js';
import { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import { TRIGGERED_LINK } from '../../../formats/raw/records.js';
import { decodeHitPacket, type HitDecoder, type HitSink } from '../building/decoder.js';
import type { HitInput } from '../building/frame-builder.js';
import { GAP_TIME_HISTOGRAM } from '../building/known-gaps.js';
import { quietHitHistograms } from '../building/quiet-hits.js';
import { StreamWatermark } from './stream-watermark.js';
import { timeReferenceHistograms } from '../building/time-reference.js';

export type ReadoutSetup = Pick<Setup, 'chips'> & { planes: Pick<Setup['planes'][number], 'chip' | 'geometry'>[] };

/** Many heartbeats: the board has stopped, or its cable is out. */
const SILENCE_MS = 2000;

/**
 * Reads one run's packets, and what triggered recording has kept of them; the caller keeps out duplicates and other
 * runs' packets. `histograms`, if given, holds `timeReferenceHistograms(setup)`, and the builder fills them.
 */
export function mupixInput(setup: ReadoutSetup, histograms?: HistogramSet): HitInput {
  const layouts = [...setup.planes.map(({ chip }) => setup.chips[chip].hitWord), SCINTILLATOR_HIT_WORD];
  const referenceBins = histograms && timeReferenceHistograms(setup).map(({ id }) => histograms.get(id).bins);
  const quietBins = histograms && quietHitHistograms(setup).flatMap(({ id }) => histograms.find(id)?.bins ?? []);
  return {
    createDecoder: () => createDecoder(layouts),
    silenceMs: SILENCE_MS,
    readout: { layouts, referenceBins, quietBins, gapTimeBins: histograms?.find(GAP_TIME_HISTOGRAM.id)?.bins },
  };
}

function createDecoder(layouts: HitWordLayout[]): HitDecoder {
  // A hit just after the watermark is given its bin's centre, which may lie before it.
  const widestBinNs = Math.max(...layouts.map(({ time }) => time.binNs));
  const header = { source: 0, run: 0, sequence: 0, hits: 0 };
  let sink: HitSink;
  const watermark = new StreamWatermark(layouts.length, (source, fromNs, toNs) =>
    sink.addGap?.(source, fromNs - widestBinNs, toNs + widestBinNs),
  );
  let unpacker: MupixUnpacker | undefined;

  /** For sinks that take no gaps, and so need no latest time. */
  const unpack = (bytes: Uint8Array): number => {
    const { source, hits } = header;
    unpacker ??= new MupixUnpacker();
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (!unpacker.unpack(view, hits, source, layouts[source])) return NaN;
    if (source < layouts.length - 1) sink.add(unpacker.times, unpacker.words, 0, hits);
    return 0;
  };

  const decode: HitDecoder = (packet, to) => {
    const { bytes, link, takenMs = packet.arrivalMs } = packet;
    sink = to;
    if (packet.isAfterDrop) watermark.noteDrop();
    if (link >= TRIGGERED_LINK) {
      watermark.startMidway();
      return decodeHitPacket(packet, sink);
    }
    const refusal = readHeader(bytes, header);
    if (refusal !== undefined) return refusal;
    const { source, sequence, hits } = header;
    if (source >= layouts.length) return 'unknown source';
    const promisedNs = readWatermarkNs(bytes);
    if (promisedNs < 0) return 'clock before the start';
    const latestNs = sink.addPacked?.(bytes, source, hits) ?? unpack(bytes);
    if (Number.isNaN(latestNs)) return 'broken markers';
    sink.advance(watermark.note(source, sequence, promisedNs, latestNs, takenMs) - widestBinNs);
    return undefined;
  };
  decode.flush = (to, isCutShort = false) => {
    sink = to;
    watermark.flush(isCutShort);
  };
  return decode;
}
