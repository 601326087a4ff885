import type { AcquisitionStatus } from './acquisition.js';
import { figureValue, type RunFigure } from './figures.js';
import { sum } from '../statistics/sum.js';
import type { TrackingSummary } from '../planes/summary.js';

/** The id of the figure that gives `analysedShare`, in per cent. */
export const ANALYSED_SHARE_FIGURE = 'analysed_share';

/** With more of the packet ring in use, the reconstruction's counts are out of date. */
const BACKLOG_FILL = 1 / 64;
/** From fewer hits or packets, a short span's own yield is too uncertain to scale up. */
const MIN_ANALYSED = 1000;

const NONE = { frames: 0, hits: 0, tracks: 0 };

export type Counted = 'events' | 'tracks';

export interface FullCount {
  count: number;
  /** Scaled up from what was analysed. */
  isEstimate: boolean;
}

/** So many events or tracks were `found` in what was `analysed` of the hits, packets or events `received`. */
interface Tally {
  found: number;
  analysed: number;
  received: number;
}

/** The reconstruction's counts then stand still, and measure nothing. */
export const isDead = ({ conditions }: AcquisitionStatus): boolean =>
  conditions.some(({ code }) => code === 'reconstruction-dead');

function hitsOf({ sources }: AcquisitionStatus, planes: TrackingSummary['planes']): Omit<Tally, 'found'> {
  const own = sources.filter(({ source }) => planes.some(({ name }) => name === source));
  return { analysed: sum(planes.map(({ hits }) => hits)), received: sum(own.map(({ hits }) => hits)) };
}

/** By the builder's account, which follows the ring's. */
function packetsOf({ sources, trigger }: AcquisitionStatus): Omit<Tally, 'found'> {
  return { analysed: trigger?.accounts.at(1)?.passed ?? 0, received: sum(sources.map(({ received }) => received)) };
}

/**
 * The share of the data received that the reconstruction has seen, 0 to 1. It is 1 unless packets were dropped before it,
 * were left at the stop, or came after its death. A replay sees them all.
 */
export function analysedShare(status: AcquisitionStatus): number {
  const hasDrops = Object.values(status.trigger?.accounts.at(0)?.dropped ?? {}).some((count) => count > 0);
  if (!hasDrops && !isDead(status)) return 1;
  const [hits, packets] = [hitsOf(status, status.summary?.planes ?? []), packetsOf(status)];
  // Hits are the better measure, but a dropped packet may have held none that are counted.
  if (hits.analysed < hits.received) return hits.analysed / hits.received;
  return (packets.analysed < packets.received ? packets.analysed / packets.received : 1) * summedShare(status);
}

/** A reconstruction that dies has built events which its histograms lack. */
function summedShare(status: AcquisitionStatus): number {
  const built = status.trigger?.accounts.at(-1)?.received ?? 0;
  const summed = figureValue(status.figures, 'events') ?? status.trigger?.events ?? 0;
  return isDead(status) && summed < built ? summed / built : 1;
}

export const isSampled = (status: AcquisitionStatus): boolean => analysedShare(status) < 1;

const isKeepingUp = (status: AcquisitionStatus): boolean =>
  !isSampled(status) && (status.trigger?.ringFill ?? 0) <= BACKLOG_FILL;

/** What the reconstruction has counted itself. Null for tracks, if its pipeline finds none. */
export function foundIn(
  { trigger, summary, figures }: Pick<AcquisitionStatus, 'trigger' | 'summary' | 'figures'>,
  what: Counted,
): number | null {
  if (what === 'events') return trigger?.events ?? null;
  if (summary?.isTrackless) return null;
  return summary?.tracks ?? figureValue(figures, 'tracks');
}

/** A telescope's yield is taken outside its gaps, where a frame that lacks a plane would give no track. */
function tallyOf(status: AcquisitionStatus, what: Counted): Tally {
  const { summary, receivedEvents } = status;
  if (what === 'events' && receivedEvents !== undefined) {
    return { found: receivedEvents, analysed: receivedEvents, received: receivedEvents };
  }
  const byPackets = { found: foundIn(status, what) ?? 0, ...packetsOf(status) };
  if (!summary) return byPackets;
  const { frames, tracks, planes, inGaps = NONE, inTrackingGaps = NONE } = summary;
  const hits = hitsOf(status, what === 'events' ? planes : planes.filter(({ isDut }) => !isDut));
  if (what === 'tracks') {
    const found = tracks - inTrackingGaps.tracks;
    if (hits.received > 0) return { ...hits, found, analysed: hits.analysed - inTrackingGaps.hits };
    return receivedEvents ? { found, analysed: frames - inTrackingGaps.frames, received: receivedEvents } : byPackets;
  }
  if (hits.received === 0) return byPackets;
  // A limit needs a count even if every frame lacks a plane.
  const lacking = inGaps.frames < frames ? inGaps : NONE;
  return { ...hits, found: frames - lacking.frames, analysed: hits.analysed - lacking.hits };
}

/**
 * The events or tracks in all the data received so far, whatever the reconstruction has kept up with. While it does keep
 * up, this is its own count. Null if there is nothing to tell it from.
 */
export function fullCount(status: AcquisitionStatus, what: Counted): FullCount | null {
  const own = foundIn(status, what);
  if (isKeepingUp(status)) return own === null ? null : { count: own, isEstimate: false };
  const isStated = what === 'events' && status.receivedEvents !== undefined;
  const { found, analysed, received } = tallyOf(status, what);
  if (analysed <= 0 || (own === null && !isStated)) return null;
  return { count: Math.max(own ?? 0, Math.round((found / analysed) * received)), isEstimate: !isStated };
}

/** The rate of events or tracks in all the data received between two statuses of a run, or since its start. */
export function fullRateHz(
  before: AcquisitionStatus | undefined,
  now: AcquisitionStatus,
  what: Counted,
): number | null {
  const spanS = now.elapsedS - (before?.elapsedS ?? 0);
  const count = fullCount(now, what)?.count;
  if (spanS <= 0 || count === undefined || (what === 'tracks' && isDead(now))) return null;
  if (!before) return count / spanS;
  if (isKeepingUp(before) && isKeepingUp(now)) return (count - (foundIn(before, what) ?? 0)) / spanS;
  const [first, last] = [tallyOf(before, what), tallyOf(now, what)];
  const [found, analysed, received] = (['found', 'analysed', 'received'] as const).map((key) => last[key] - first[key]);
  // The span's own yield follows the beam; the run's stands in where the span has too little.
  const isEnough = analysed > 0 && found >= 0 && analysed >= Math.min(MIN_ANALYSED, received / 2);
  return ((isEnough ? found / analysed : last.found / last.analysed) * received) / spanS;
}

/** Adds the figure of the analysed share, and below 1 marks the others as made from a sample. */
export function withAnalysedShare(figures: RunFigure[], share: number): RunFigure[] {
  return [
    ...figures.map((figure): RunFigure => (share < 1 ? { basis: 'sample', ...figure } : figure)),
    { id: ANALYSED_SHARE_FIGURE, title: 'Share of the data analysed', unit: '%', value: 100 * share },
  ];
}
