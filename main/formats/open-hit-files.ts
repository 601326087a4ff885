import type { Geometry } from '../../common/geometry/geometry.js';
import { sum } from '../../common/statistics/sum.js';
import { InputError } from '../../common/text/errors.js';
import { type FileGroup, groupByFormat } from './hit-formats.js';
import type { HitSource } from './hit-source.js';
import { formatOptionsOf, type ReadOptions, SourceReader } from './read-sources.js';
import { SourceJoin } from './sources/join.js';
import { sharedPlaneNotes } from './sources/shared-planes.js';
import { checkColumns } from './tables/column-choices.js';
import { IndexesAllPlanes } from './tables/plane-lookup.js';

export interface OpenOptions extends ReadOptions {
  /** As in `JoinOptions`. */
  timeWindowNs?: number;
  resync?: boolean;
}

/** Their formats, by no more than their beginnings. Throws if they are not pixel hits. */
export async function recogniseHitFiles(paths: string[], options: ReadOptions = {}): Promise<FileGroup[]> {
  checkColumns(options.columns ?? []);
  const groups = await groupByFormat(paths);
  for (const group of groups) await group.format.checkHeads?.(group.paths, formatOptionsOf(options, paths));
  return groups;
}

/** Reads and checks the files in full, so that replaying the source meets no bad input. */
export async function openHitFiles(paths: string[], geometry: Geometry, options: OpenOptions = {}): Promise<HitSource> {
  const reader = new SourceReader(geometry, options);
  const { notes, sources } = reader;
  const { timeWindowNs = 100, resync = false } = options;
  const { building } = formatOptionsOf(options);
  const join = new SourceJoin(sources, geometry, {
    building,
    timeWindowNs,
    resync,
    notes,
    pause: () => reader.pause(1),
  });
  const close = (): void => {
    join.close();
    reader.close();
  };
  try {
    await reader.read(await groupByFormat(paths), paths);
    if (sources.every(({ hits }) => hits.count === 0)) {
      const remedy = [...notes, 'Check that the run recorded data'].join(' ');
      const loss = reader.lossIn(paths, 'As it is, there are no hits to analyse');
      throw loss ?? new InputError(paths.join(', '), 'there are no hits', remedy);
    }
    const damage = reader.damage.map(({ message }) => message);
    notes.unshift(...damage);
    const silent = geometry.planes.filter((_, plane) => reader.hitsOf(plane) === 0);
    const likeliest = silent.find(({ isDut }) => isDut) ?? silent.at(0);
    if (likeliest) notes.push(...sharedPlaneNotes(sources, geometry.planes, likeliest));
    await join.join();
    if (silent.length > 0) notes.push(`The input has no hits for ${silent.map(({ name }) => name).join(', ')}.`);
    await reader.pause(1);
    return {
      timing: join.timing,
      outOfStep: join.outOfStep,
      hitCount: sum(sources.map(({ hits }) => hits.count)),
      notes,
      damage,
      packets: () => join.packets(),
      close,
    };
  } catch (error) {
    close();
    if (error instanceof IndexesAllPlanes) return openHitFiles(paths, geometry, { ...options, indexesAllPlanes: true });
    throw error;
  }
}
