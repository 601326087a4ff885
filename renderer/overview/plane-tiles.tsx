import type { ReactNode } from 'react';
import type { Pair } from '../../common/geometry.js';
import type { PlaneSummary } from '../../common/telescope.js';
import type { Tone } from '../components/vocabulary.js';
import { formatCount, formatEfficiency, formatFixed, NO_VALUE } from '../format.js';
import './overview.css';

/** With fewer matches a mean is too uncertain to judge by. */
const MIN_MATCHES = 100;

function healthOf({ hits, residual: { meanUm, rmsUm }, efficiency }: PlaneSummary): [Tone, string] {
  if (hits === 0) return ['error', 'No hits'];
  if (efficiency.total === 0) return ['warning', 'No tracks'];
  if (efficiency.total >= MIN_MATCHES && efficiency.matched === 0) return ['error', 'No match'];
  if (!meanUm || !rmsUm || efficiency.matched < MIN_MATCHES) return ['neutral', 'Few tracks'];
  const isOffCentre = meanUm.some((mean, axis) => Math.abs(mean) > rmsUm[axis] / 2);
  return isOffCentre ? ['warning', 'Off-centre'] : ['good', 'Centred'];
}

function pairText(valuesUm: Pair | null): string {
  return valuesUm?.map((value) => formatFixed(value, Math.abs(value) < 100 ? 1 : 0)).join(' / ') ?? NO_VALUE;
}

function PlaneTile({ plane, isUnaligned }: { plane: PlaneSummary; isUnaligned: boolean }): ReactNode {
  const [tone, health] = healthOf(plane);
  const readings = {
    Hits: formatCount(plane.hits),
    'Mean µm': pairText(plane.residual.meanUm),
    'RMS µm': pairText(plane.residual.rmsUm),
  };
  return (
    <section className="panel plane-tile" data-tone={tone} aria-label={`Plane ${plane.name}`}>
      <div>
        <h2 title={plane.name}>{plane.name}</h2>
        <span className="toned">{health}</span>
      </div>
      <dl>
        <div className="plane-efficiency">
          <dt>Efficiency</dt>
          <dd>{isUnaligned ? 'Align first' : formatEfficiency(plane.efficiency)}</dd>
        </div>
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

export function PlaneTiles({ planes, isUnaligned }: { planes: PlaneSummary[]; isUnaligned: boolean }): ReactNode {
  return (
    <div>
      <div className="plane-tiles">
        {planes.map((plane) => (
          <PlaneTile key={plane.name} plane={plane} isUnaligned={isUnaligned} />
        ))}
      </div>
      <p className="remark">Mean and RMS are those of all unbiased residuals in the match window, x / y.</p>
    </div>
  );
}
