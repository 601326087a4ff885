import { parameterText } from '../../common/parameters/parameter-text.js';
import type { FileContents } from '../../common/review/reading.js';
import { sum } from '../../common/statistics/sum.js';
import { InputError } from '../../common/text/errors.js';
import { NotATable } from './csv/csv-header.js';
import { groupByFormat } from './hit-formats.js';
import { type ReadOptions, SourceReader } from './read-sources.js';
import { countThroughWraps } from './sources/counter-wraps.js';
import type { DataSource } from './sources/data-source.js';
import { SortedRecords } from './sources/sorting.js';

function eventsIn({ hits, eventCount }: DataSource): number {
  if (eventCount !== undefined) return eventCount;
  const sorted = hits.isInOrder ? undefined : new SortedRecords(hits);
  let [events, last] = [0, NaN];
  for (const { doubles, count } of (sorted ?? hits).blocks()) {
    for (let at = 0; at < count; at++) if (doubles[2 * at] !== last) [events, last] = [events + 1, doubles[2 * at]];
  }
  sorted?.close();
  return events;
}

/** One sentence for each span of triggers or times that the sources have. */
function rangeNotes(sources: DataSource[]): string[] {
  const namesByRange = new Map<string, string[]>();
  for (const { hits, origin, timing, name } of sources.filter((source) => source.hits.latest > source.hits.earliest)) {
    const [first, last] = [hits.earliest, hits.latest].map((key) => origin + BigInt(Math.floor(key)));
    const length = parameterText(Number((hits.latest - hits.earliest).toPrecision(3)), 'ns');
    const range =
      timing === 'triggered' ? `trigger numbers from ${first} to ${last}` : `times over ${length}, from ${first} ns on`;
    namesByRange.set(range, [...(namesByRange.get(range) ?? []), name]);
  }
  return [...namesByRange].map(
    ([range, names]) => `The hits${sources.length > 1 ? ` of ${names.join(', ')}` : ''} have ${range}.`,
  );
}

/** Reads a file or folder of hits without a geometry. Once `signal` is aborted, it gives what it has counted so far. */
export async function countHits(path: string, options: ReadOptions): Promise<FileContents> {
  const groups = await groupByFormat([path]);
  let share = 0;
  // Threads would each number the planes in their own way.
  const reader = new SourceReader(undefined, { ...options, threads: 0, onProgress: (fraction) => (share = fraction) });
  const { sources, notes, damage } = reader;
  try {
    await reader.read(groups, [path]).catch((error: unknown) => {
      if (error instanceof InputError) damage.push(error);
      else if (options.signal?.aborted)
        notes.push(`Only the first ${Math.floor(100 * share)} % of the file are counted.`);
      else throw error;
    });
    const { format } = groups[0];
    const problem = damage.map(({ message }) => message).join('\n') || null;
    if (damage[0] instanceof NotATable) return { format: null, problem };
    // A table whose columns have no roles yet has not been counted.
    const isUncounted = sources.length === 0 || (problem && sources.every(({ hits }) => hits.count === 0));
    if (isUncounted) return { format: format.name, notes, problem };
    notes.push(...sources.flatMap(countThroughWraps), ...rangeNotes(sources));
    const planes = reader.planes.planes
      .map(({ name }, plane) => ({ name, hits: reader.hitsOf(plane) }))
      .filter(({ hits }) => hits > 0)
      .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    const counted = sources.filter(({ timing, eventCount }) => timing === 'triggered' || eventCount !== undefined);
    const events = counted.length > 0 ? Math.max(...counted.map(eventsIn)) : null;
    return { format: format.name, notes, problem, events, hits: sum(planes.map(({ hits }) => hits)), planes };
  } finally {
    reader.close();
  }
}
