import type { PlaneMatrix } from '../plane-finder.js';
import { fileNameAmong, planeFlag } from '../typed-flags.js';
import type { DataSource } from './data-source.js';

/** Files that follow each other in a run may share the event in which one ends. Two kinds of clock cannot be compared. */
function overlap(one: DataSource, other: DataSource): boolean {
  const shift = Number(other.origin - one.origin);
  const isApart = one.hits.latest <= other.hits.earliest + shift || other.hits.latest + shift <= one.hits.earliest;
  return one.timing !== other.timing || !isApart;
}

/** Says where several files give hits to one plane at once, though the plane `silent` has none: one may be meant for that. */
export function sharedPlaneNotes(sources: DataSource[], planes: PlaneMatrix[], silent: PlaneMatrix): string[] {
  const paths = sources.map(({ path }) => path);
  return planes.flatMap(({ name }, plane) => {
    const givers = sources.filter(({ hits }) => hits.hitsPerPlane[plane] > 0);
    const rivals = givers.filter((one) => givers.some((other) => other.path !== one.path && overlap(one, other)));
    if (rivals.length === 0) return [];
    const single = rivals.findLast(({ hits }) => hits.hitsPerPlane[plane] === hits.count);
    const file = single && fileNameAmong(paths, single.path);
    const remedy = file
      ? `If ${file} holds ${silent.name}, add ${planeFlag(silent.name, file)}`
      : 'If these are different sensors, give them different names in the files';
    const files = [...new Set(rivals.map(({ path }) => fileNameAmong(paths, path)))].join(' and ');
    return `${files} give hits to ${name} in the same events, and these are merged, while ${silent.name} has none. ${remedy}.`;
  });
}
