import { setImmediate as nextTurn } from 'node:timers/promises';
import { formatRate } from '../../../../common/text/format.js';
import {
  COINCIDENCE_COLUMN,
  HEADER,
  readHeader,
  SCINTILLATOR_HIT_WORD,
  sinceRunStartNs,
} from '../../../formats/mupix/packet.js';
import { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import { readPackets } from '../../../formats/raw/read-run.js';
import type { TakenRun, TuningSession } from '../../tuning.js';

/** Then run control gets its turn. */
const WORK_BUDGET_MS = 20;
/** Cosmic rays and chance coincidences stay below both. */
const BEAM = { rateHz: 5, coincidences: 10 };

/** Readings of the board clock, in ns. */
export type Window = readonly [from: bigint, to: bigint];

export interface PixelCounts {
  /** By pixel, then by window. */
  hits: Uint32Array;
  exposureS: number;
}

/** Call it in a long loop, and await what it returns. */
export function yielder(signal: AbortSignal): () => Promise<void> | undefined {
  let untilMs = performance.now() + WORK_BUDGET_MS;
  return () => {
    if (performance.now() < untilMs) return undefined;
    signal.throwIfAborted();
    return nextTurn().then(() => void (untilMs = performance.now() + WORK_BUDGET_MS));
  };
}

/**
 * The hits of the session's plane in each window, which come in order; without windows, in the whole run. They are
 * read from the raw file, which is whole even if the reconstruction did not keep up. Throws if there was beam.
 */
export async function countPixels(
  session: TuningSession,
  run: TakenRun,
  windows?: readonly Window[],
): Promise<PixelCounts> {
  const { setup, plane, signal, chip } = session;
  const port = setup.planes.indexOf(plane);
  const [scintillators, steps] = [setup.planes.length, windows?.length ?? 1];
  const hits = new Uint32Array(chip.columns * chip.rows * steps);
  const header = { source: 0, run: 0, sequence: 0, hits: 0 };
  const unpacker = new MupixUnpacker();
  const { times, words } = unpacker;
  const rest = yielder(signal);
  // The start and the end of each window in turn, in ns since the start of the run.
  let edgesNs = windows ? undefined : [-Infinity, Infinity];
  let [edge, coincidences, exposureNs] = [0, 0, 0];
  for (const { bytes } of readPackets(run.rawPath)) {
    const isWanted = readHeader(bytes, header) === undefined && [port, scintillators].includes(header.source);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const layout = header.source === port ? chip.hitWord : SCINTILLATOR_HIT_WORD;
    if (!isWanted || !unpacker.unpack(view, header.hits, header.source, layout)) continue;
    edgesNs ??= windows!.flat().map((clockNs) => Number(clockNs - view.getBigUint64(HEADER.runStart, true)));
    if (header.source === port) exposureNs = Math.max(exposureNs, sinceRunStartNs(view, HEADER.clock));
    for (let slot = 0; slot < header.hits; slot++) {
      const column = words[4 * slot + 2] >>> 16;
      const row = words[4 * slot + 2] & 0xffff;
      if (header.source === scintillators) coincidences += Number(column === COINCIDENCE_COLUMN);
      else if (column < chip.columns && row < chip.rows) {
        while (edge > 0 && times[2 * slot] < edgesNs[edge - 1]) edge--;
        while (edge < edgesNs.length && times[2 * slot] >= edgesNs[edge]) edge++;
        if (edge % 2 === 1) hits[(row * chip.columns + column) * steps + (edge >> 1)]++;
      }
    }
    await rest();
  }
  const exposureS = exposureNs / 1e9;
  if (coincidences > BEAM.coincidences && coincidences > BEAM.rateHz * exposureS) {
    const seen = `The scintillators saw beam, at ${formatRate(coincidences / exposureS)}`;
    throw new Error(`${seen}, which would pass for noise. Close the shutter, and start again.`);
  }
  return { hits, exposureS };
}
