import type { ReactNode } from 'react';
import type { PlaneHealth } from '../../common/alarms/alarms.js';
import { NO_TRACKS_REASON, type Pair } from '../../common/geometry/geometry.js';
import { isOffCentre, matchesByChance, MIN_ENTRIES } from '../../common/telescope/misalignment.js';
import { meanClusterSize, type PlaneSummary, type TrackingSummary } from '../../common/planes/summary.js';
import type { Tone } from '../components/vocabulary.js';
import { useControl } from '../engine/live.js';
import type { Shown } from '../engine/shown.js';
import { capitalised, formatCount, formatEfficiency, formatFixed, formatRate, NO_VALUE } from '../format.js';
import { hrefTo } from '../engine/route.js';
import './plane-tiles.css';
import { isTrackless, isUnaligned } from './shown.js';

/** What is wrong now comes before what the sums say. `moved` names a plane that has been knocked. */
function healthOf(
  plane: PlaneSummary,
  now: PlaneHealth | undefined,
  moved: string | undefined,
  hasTracks: boolean,
): [Tone, string] {
  const { hits, efficiency } = plane;
  if (now?.state === 'warning' || now?.state === 'error') return [now.state, capitalised(now.text)];
  if (now?.state === 'idle') return ['neutral', capitalised(now.text)];
  // One knocked plane bends the tracks, and so takes the residuals of all off centre.
  if (moved) return ['neutral', 'In place'];
  if (hits === 0) return [now ? 'neutral' : 'error', 'No hits'];
  if (!hasTracks) return ['good', 'Has hits'];
  if (efficiency.total === 0) return ['warning', efficiency.inGaps ? 'Left out' : 'No tracks'];
  if (efficiency.total >= MIN_ENTRIES && efficiency.matched === 0) return ['error', 'No match'];
  if (matchesByChance(plane)) return ['error', 'By chance'];
  if (efficiency.matched < MIN_ENTRIES) return ['neutral', 'Few tracks'];
  return isOffCentre(plane) ? ['warning', 'Off-centre'] : ['good', 'Centred'];
}

function pairText(valuesUm: Pair | null): string {
  return valuesUm?.map((value) => formatFixed(value, Math.abs(value) < 100 ? 1 : 0)).join(' / ') ?? NO_VALUE;
}

function PlaneTile({
  plane,
  now,
  moved,
  needsAlignment,
  hasTracks,
}: {
  plane: PlaneSummary;
  now?: PlaneHealth;
  moved?: string;
  needsAlignment: boolean;
  hasTracks: boolean;
}): ReactNode {
  const [tone, health] = healthOf(plane, now, moved, hasTracks);
  // The run's sums stand still then, and would pass for the present values.
  const isStale = now?.isMeasured === false;
  const efficiency = needsAlignment ? 'Align first' : formatEfficiency(plane.efficiency);
  const { binaryRmsUm } = plane.residual;
  const residuals = {
    'Mean µm': pairText(isStale ? null : plane.residual.meanUm),
    'RMS µm': pairText(isStale ? null : plane.residual.rmsUm),
    ...(binaryRmsUm && { 'Pitch/√12': pairText(binaryRmsUm) }),
  };
  const clusters = { Clusters: formatCount(plane.clusters), 'Mean size': formatFixed(meanClusterSize(plane), 2) };
  const readings = {
    ...(now ? { 'Hit rate': formatRate(now.hitRateHz) } : { Hits: formatCount(plane.hits) }),
    ...(hasTracks ? residuals : clusters),
  };
  return (
    <section className="panel plane-tile" data-tone={tone} aria-label={`Plane ${plane.name}`}>
      <div>
        <h2 title={plane.name}>{plane.name}</h2>
        <span className="toned">{health}</span>
      </div>
      <dl>
        {hasTracks && (
          <div className="plane-efficiency">
            <dt>Efficiency</dt>
            <dd>{isStale || (!now && plane.hits === 0) ? NO_VALUE : efficiency}</dd>
          </div>
        )}
        {Object.entries(readings).map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function PlaneTiles({ shown, summary }: { shown: Shown; summary: TrackingSummary }): ReactNode {
  const { kind, isFilling, isMixed } = shown;
  const needsAlignment = isUnaligned(shown);
  const { planes, tracks, frames, detectorTimeS } = summary;
  const hasTracks = !isTrackless(shown);
  const health = useControl(({ vitals }) => (kind === 'live' && isFilling ? vitals.planes : undefined));
  const moved = health?.find(({ text }) => text === 'moved')?.name;
  // Results that 0.1.0 stored have no rate of their own.
  const { trackRateHz = detectorTimeS ? tracks / detectorTimeS : null } = summary;
  const rate = trackRateHz === null ? '' : `, ${formatRate(trackRateHz)} in detector time`;
  return (
    <div>
      <div className="plane-tiles">
        {planes.map((plane) => (
          <PlaneTile
            key={plane.name}
            plane={plane}
            now={health?.find(({ name }) => name === plane.name)}
            moved={moved}
            needsAlignment={needsAlignment}
            hasTracks={hasTracks}
          />
        ))}
      </div>
      <div className="remark tile-footer">
        <span>
          {hasTracks
            ? `${formatCount(tracks)} tracks in ${formatCount(frames)} frames${rate}. Residuals are unbiased, x / y.`
            : `${formatCount(frames)} frames. No tracks are sought, since ${NO_TRACKS_REASON}.`}
        </span>
        {moved && (
          <span className="toned" data-tone="warning">
            {moved} has moved, which shifts all residuals: <a href={hrefTo({ view: 'alignment' })}>align</a>
          </span>
        )}
        {isMixed && !moved && (
          <span className="toned" data-tone="warning">
            Settings or constants changed during this run: the sums mix both
          </span>
        )}
        {needsAlignment && !isMixed && !moved && (
          <span className="toned" data-tone="warning">
            The planes look unaligned: <a href={hrefTo({ view: 'alignment' })}>align them</a>
          </span>
        )}
      </div>
    </div>
  );
}
