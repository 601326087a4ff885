import type { Geometry } from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { withGaps } from '../gap-packet.js';
import type { HitSource } from '../hit-source.js';
import type { DataSource } from './data-source.js';
import { hitPackets } from './packets.js';
import { type Blocks, type Records } from './record-store.js';
import { merged, SortedRecords } from './sorting.js';

function* shifted(blocks: Blocks, by: number, first: number, last: number): Generator<Records> {
  for (const block of blocks) {
    let [from, end] = [0, block.count];
    while (from < end && block.doubles[2 * from] < first) from++;
    while (from < end && block.doubles[2 * end - 2] > last) end--;
    if (by !== 0) for (let at = from; at < end; at++) block.doubles[2 * at] += by;
    if (from < end) yield block.part(from, end - from);
  }
}

export function joinSources(
  all: DataSource[],
  geometry: Geometry,
  notes: string[],
): Pick<HitSource, 'timing' | 'packets'> {
  const sources = all.filter(({ hits }) => hits.count > 0);
  const { timing } = sources[0];
  const other = sources.find((source) => source.timing !== timing);
  if (other) throw new InputError(other.path, 'one file has times and another trigger numbers', 'Give both the same');
  const starts = sources.map(({ origin, hits }) => origin + BigInt(Math.floor(hits.earliest)));
  const origin = sources.some((source) => source.origin !== 0n) ? starts.reduce((a, b) => (a < b ? a : b)) : 0n;
  if (origin !== 0n)
    notes.push(
      timing === 'triggered' ? `Events are counted from number ${origin}.` : `Times are counted from ${origin} ns.`,
    );
  const cut = sources.filter(({ isCutToCommon }) => isCutToCommon);
  const first = Math.max(...cut.map(({ hits }) => hits.earliest));
  const last = Math.min(...cut.map(({ hits }) => hits.latest));
  const sorted = sources.map(({ hits }) => (hits.isInOrder ? hits : new SortedRecords(hits)));
  const blocks = (): Blocks =>
    merged(sources.map((source, at) => shifted(sorted[at].blocks(), Number(source.origin - origin), first, last)));
  const hitCount = sources.reduce((sum, { hits }) => sum + hits.count, 0);
  if (cut.length > 0) {
    const leftOut = geometry.planes.map((_, plane) =>
      sources.reduce((sum, { hits }) => sum + hits.hitsPerPlane[plane], 0),
    );
    for (const { words, count } of blocks()) for (let at = 0; at < count; at++) leftOut[words[4 * at + 3] & 15]--;
    const counts = geometry.planes.map(({ name }, plane) => `${name} ${leftOut[plane]}`);
    if (leftOut.some((count) => count > 0))
      notes.push(
        `Only events ${first} to ${last}, which all files cover, are used. Hits left out: ${counts.join(', ')}.`,
      );
  }
  return {
    timing,
    packets: () =>
      withGaps(
        hitPackets(blocks(), hitCount),
        all.flatMap(({ gaps }) => gaps),
      ),
  };
}
