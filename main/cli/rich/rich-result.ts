import { FLAG_TITLES, type RichEventResult, SELECTION_FLAGS, type SelectionFlag } from '../../../common/rich/rich.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import type { RichFileSummary } from '../../analysis/rich/file-tally.js';
import type { FileEvent } from '../../formats/na62/open-rich-file.js';
import { formatCount, formatTable } from '../terminal/output.js';
import { backendJson } from '../terminal/backend-output.js';

type RichAnalysis = RichFileSummary & { backend: BackendIdentity };

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
const rounded = (value: number | null): number | null => (value === null ? null : Math.round(1000 * value) / 1000);
const FLAGS: SelectionFlag[] = ['tooManyHits', 'tooManyRings', 'tooMuchWork'];

/** One line of `--events-out`. */
export function richEventLine(event: FileEvent, index: number, result: RichEventResult): string {
  const rest = JSON.stringify({
    rings: result.rings.map(({ xMm, yMm, radiusMm, hits }) => ({
      x_mm: rounded(xMm),
      y_mm: rounded(yMm),
      radius_mm: rounded(radiusMm),
      hits,
    })),
    flags: FLAGS.filter((flag) => result.conditions[flag]).map(snakeCase),
    accepted: result.conditions.accepted,
    timestamp: event.timestamp,
    mass_mev: rounded(result.invariantMassMeV),
    missing_mass_excess_mev: rounded(result.missingMassExcessMeV),
    chi2_signal: rounded(result.signalChi2),
    chi2_three_pions: rounded(result.threePionChi2),
  });
  // JSON.stringify would refuse an event number beyond 2⁵³.
  return `{"event":${event.id ?? index},${rest.slice(1)}`;
}

const ringsOf = ({ ringCounts }: RichFileSummary): number =>
  ringCounts.reduce((sum, events, rings) => sum + events * rings, 0);

export function richJson(summary: RichAnalysis): object {
  const { backend, storedRings: stored } = summary;
  return {
    ...backendJson(backend),
    events: summary.events,
    hits: summary.hits,
    max_hits: summary.maxHits,
    unmapped_hits: summary.unmappedHits,
    repeated_hits: summary.repeatedHits,
    rings: ringsOf(summary),
    ring_counts: summary.ringCounts,
    single_ring_median_radius_mm: rounded(summary.medianRadiusMm),
    conditions: Object.fromEntries(SELECTION_FLAGS.map((name) => [snakeCase(name), summary.conditions[name]])),
    stored_rings: stored && {
      equal: stored.equal,
      within_one: stored.withinOne,
      equal_up_to_three: stored.equalUpToThree,
    },
  };
}

export function richReport(summary: RichAnalysis, finder: string): string {
  const { backend, events, hits, ringCounts, medianRadiusMm, storedRings: stored } = summary;
  const ignored = `${formatCount(summary.unmappedHits)} unmapped and ${formatCount(summary.repeatedHits)} repeated`;
  return [
    `${formatCount(ringsOf(summary))} rings in ${formatCount(events)} events, by the ${finder} finder on ${describeBackend(backend)}`,
    `${formatCount(hits)} hits, up to ${formatCount(summary.maxHits)} in an event; ${ignored} are ignored`,
    ...(medianRadiusMm === null ? [] : [`Single rings have a median radius of ${medianRadiusMm.toFixed(1)} mm`]),
    ...(stored
      ? [
          `The stored ring count is met in ${stored.equal} events, within one in ${stored.withinOne}, and as 0, 1, 2 or more in ${stored.equalUpToThree}`,
        ]
      : []),
    '',
    formatTable([
      ['Rings', ...ringCounts.map((_, rings) => String(rings))],
      ['Events', ...ringCounts.map(formatCount)],
    ]),
    '',
    formatTable([
      ['Condition', 'Events'],
      ...SELECTION_FLAGS.map((name) => [FLAG_TITLES[name], formatCount(summary.conditions[name])]),
    ]),
  ].join('\n');
}
