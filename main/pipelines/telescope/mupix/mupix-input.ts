import type { HistogramSet } from '../../../../common/histogram.js';
import type { Setup } from '../../../../common/setup.js';
import { HEADER, readHeader, SCINTILLATOR_HIT_WORD, sinceRunStartNs } from '../../../formats/mupix/packet.js';
import { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import type { HitDecoder } from '../building/decoder.js';
import type { HitInput } from '../building/frame-builder.js';
import { StreamWatermark } from './stream-watermark.js';
import { TimeReference } from './time-reference.js';

/** Many heartbeats: the board has stopped, or its cable is out. */
const SILENCE_MS = 2000;

/**
 * Reads one run's packets; the caller keeps other runs' packets out. `histograms`, if given, holds
 * `timeReferenceHistograms(setup)`, and the decoder fills them.
 */
export function mupixInput(setup: Setup, histograms?: HistogramSet): HitInput {
  return { createDecoder: () => createDecoder(setup, histograms), silenceMs: SILENCE_MS };
}

function createDecoder(setup: Setup, histograms: HistogramSet | undefined): HitDecoder {
  const layouts = [...setup.planes.map(({ chip }) => setup.chips[chip].hitWord), SCINTILLATOR_HIT_WORD];
  // A hit just after the watermark is given its bin's centre, which may lie before it.
  const widestBinNs = Math.max(...layouts.map(({ time }) => time.binNs));
  const header = { source: 0, run: 0, sequence: 0, hits: 0 };
  const unpacker = new MupixUnpacker();
  const watermark = new StreamWatermark(layouts.length);
  const timeReference = histograms && new TimeReference(setup, histograms);

  return ({ bytes, arrivalMs }, sink) => {
    const refusal = readHeader(bytes, header);
    if (refusal !== undefined) return refusal;
    const { source, sequence, hits } = header;
    if (source >= layouts.length) return 'unknown source';
    if (watermark.isDuplicate(source, sequence)) return 'duplicate';
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const promisedNs = sinceRunStartNs(view, HEADER.watermark);
    if (promisedNs < 0) return 'clock before the start';
    if (!unpacker.unpack(view, hits, source, layouts[source])) return 'broken markers';

    if (source < setup.planes.length) {
      sink.add(unpacker.times, unpacker.words, 0, hits);
      timeReference?.addHits(source, unpacker, hits);
    } else timeReference?.addScintillators(unpacker, hits);
    const completeNs = watermark.note(source, sequence, promisedNs, arrivalMs) - widestBinNs;
    sink.advance(completeNs);
    timeReference?.advance(completeNs);
    return undefined;
  };
}
