import type { HitWordLayout } from '../../../../common/chip.js';
import type { HistogramSet } from '../../../../common/histogram.js';
import type { Setup } from '../../../../common/setup.js';
import {
  HEADER,
  HEADER_BYTES,
  readHeader,
  SCINTILLATOR_HIT_WORD,
  sinceRunStartNs,
} from '../../../formats/mupix/packet.js';
import { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import type { HitDecoder, HitSink } from '../building/decoder.js';
import type { HitInput } from '../building/frame-builder.js';
import { quietHitHistograms } from './quiet-hits.js';
import { StreamWatermark } from './stream-watermark.js';
import { timeReferenceHistograms } from './time-reference.js';

export type ReadoutSetup = Pick<Setup, 'chips'> & { planes: Pick<Setup['planes'][number], 'chip' | 'geometry'>[] };

/** Many heartbeats: the board has stopped, or its cable is out. */
const SILENCE_MS = 2000;

/**
 * Reads one run's packets; the caller keeps out duplicates and other runs' packets. `histograms`, if given, holds
 * `timeReferenceHistograms(setup)`, and the builder fills them.
 */
export function mupixInput(setup: ReadoutSetup, histograms?: HistogramSet): HitInput {
  const layouts = [...setup.planes.map(({ chip }) => setup.chips[chip].hitWord), SCINTILLATOR_HIT_WORD];
  const referenceBins = histograms && timeReferenceHistograms(setup).map(({ id }) => histograms.get(id).bins);
  const quietBins = histograms && quietHitHistograms(setup).flatMap(({ id }) => histograms.find(id)?.bins ?? []);
  return {
    createDecoder: () => createDecoder(layouts),
    silenceMs: SILENCE_MS,
    readout: { layouts, referenceBins, quietBins },
  };
}

function createDecoder(layouts: HitWordLayout[]): HitDecoder {
  // A hit just after the watermark is given its bin's centre, which may lie before it.
  const widestBinNs = Math.max(...layouts.map(({ time }) => time.binNs));
  const header = { source: 0, run: 0, sequence: 0, hits: 0 };
  const watermark = new StreamWatermark(layouts.length);
  // A view for each packet would cost as much as the rest of its way into the queue.
  const headerView = new DataView(new ArrayBuffer(HEADER_BYTES));
  let unpacker: MupixUnpacker | undefined;

  const unpack = (bytes: Uint8Array, sink: HitSink): boolean => {
    const { source, hits } = header;
    unpacker ??= new MupixUnpacker();
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (!unpacker.unpack(view, hits, source, layouts[source])) return false;
    if (source < layouts.length - 1) sink.add(unpacker.times, unpacker.words, 0, hits);
    return true;
  };

  return ({ bytes, arrivalMs }, sink) => {
    const refusal = readHeader(bytes, header);
    if (refusal !== undefined) return refusal;
    const { source, sequence, hits } = header;
    if (source >= layouts.length) return 'unknown source';
    for (let at = HEADER.runStart; at < HEADER_BYTES; at++) headerView.setUint8(at, bytes[at]);
    const promisedNs = sinceRunStartNs(headerView, HEADER.watermark);
    if (promisedNs < 0) return 'clock before the start';
    if (!(sink.addPacked?.(bytes, source, hits) ?? unpack(bytes, sink))) return 'broken markers';
    sink.advance(watermark.note(source, sequence, promisedNs, arrivalMs) - widestBinNs);
    return undefined;
  };
}
