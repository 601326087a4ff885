import type { ClusterLog } from './cluster-log.js';

/** With fewer clusters, it says little that no correlation is found. */
const TELLING_CLUSTERS = 500;
/** A silence is no chance if the plane would have had this many clusters in it. */
const MISSED_CLUSTERS = 200;

export function uncorrelatedNote(own: ClusterLog, partner: ClusterLog): string | undefined {
  if (Math.min(own.count, partner.count) < TELLING_CLUSTERS) return undefined;
  return `The hits of ${own.plane.name} do not correlate with those of ${partner.plane.name}, under any offset that was tried. They are noise, or from another run, or further out of step, so its efficiency may mean nothing.`;
}

/** For a plane that is in step by trigger number. A table cannot tell a dead sensor from a readout that paused. */
export function silenceNote(own: ClusterLog, partner: ClusterLog, origin: number): string | undefined {
  const leastMissed = (MISSED_CLUSTERS * partner.count) / own.count;
  let longest = { missed: leastMissed, from: NaN, to: NaN };
  for (let index = 1, from = own.key(0); index < own.count; index++) {
    const to = own.key(index);
    const missed = to - from > MISSED_CLUSTERS ? partner.indexOf(to) - partner.indexOf(from) : 0;
    if (missed > longest.missed) longest = { missed, from, to };
    from = to;
  }
  if (Number.isNaN(longest.from)) return undefined;
  return `${own.plane.name} has no hits between the triggers ${longest.from + origin} and ${longest.to + origin}, while the telescope has. That counts as inefficiency, also if it was only the readout that paused.`;
}
