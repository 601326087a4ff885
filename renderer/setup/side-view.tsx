import { useElementSize } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { Geometry, Plane } from '../../common/geometry/geometry.js';
import { rotate, rotationOf } from '../../common/geometry/rotation.js';
import { formatFixed } from '../format.js';

const HEIGHT = 84;
const BEAM_Y = 38;
const HALF_LENGTH = 24;
const MARGIN = 56;

const trimmed = (value: number, decimals: number): string =>
  formatFixed(value, decimals).replace(/\.0+$|(\.\d*[1-9])0+$/, '$1');

const roleOf = ({ isDut, isReference }: Plane): string => (isDut ? 'DUT' : isReference ? 'reference' : 'tracker');

/** The plane seen from the side, z to the right and y up: its outline has width once it is turned about y. */
function outlineOf(plane: Plane, centreX: number): string {
  const rotation = rotationOf(plane);
  const corners = [-1, -1, 1, 1].map((across, corner) => {
    const up = corner === 0 || corner === 3 ? -1 : 1;
    const [, y, z] = rotate(rotation, [0.6 * across * HALF_LENGTH, up * HALF_LENGTH, 0]);
    return `${centreX + z},${BEAM_Y - y}`;
  });
  return corners.join(' ');
}

interface SideViewProps {
  geometry: Geometry;
  serials: Record<string, string>;
  selected: string | undefined;
  onSelect: (plane: string) => void;
}

/** The planes along the beam. z is to scale; the planes' size is not. */
export function SideView({ geometry, serials, selected, onSelect }: SideViewProps): ReactNode {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const planes = geometry.planes.toSorted((a, b) => a.positionMm[2] - b.positionMm[2]);
  const zsMm = [...planes.map(({ positionMm }) => positionMm[2]), ...geometry.scatterers.map(({ zMm }) => zMm)];
  const [firstMm, lastMm] = [Math.min(...zsMm), Math.max(...zsMm)];
  const xOf = (zMm: number): number => MARGIN + ((width - 2 * MARGIN) * (zMm - firstMm)) / (lastMm - firstMm || 1);
  return (
    <div className="side-view" ref={ref}>
      <svg height={HEIGHT} role="img" aria-label="Side view of the planes, with the beam from the left">
        {width > 0 && (
          <>
            <path className="beam" d={`M0 ${BEAM_Y}H${width - 2}m-8 -4l8 4l-8 4`} />
            <text y={BEAM_Y - 6}>beam</text>
            <text x={width - 2} y={BEAM_Y - 8} textAnchor="end">
              z
            </text>
            {geometry.scatterers.map(({ name, zMm }, index) => (
              <g key={index}>
                <path className="passive" d={`M${xOf(zMm)} ${BEAM_Y - HALF_LENGTH}v${2 * HALF_LENGTH}`} />
                <text x={xOf(zMm)} y={10} textAnchor="middle">
                  {name}
                </text>
              </g>
            ))}
            {planes.map((plane, index) => {
              const x = xOf(plane.positionMm[2]);
              const labelX = ((index + 0.5) * width) / planes.length;
              return (
                <g key={plane.name} data-role={roleOf(plane)} data-selected={plane.name === selected}>
                  <path className="leader" d={`M${x} ${BEAM_Y + HALF_LENGTH + 3}v4L${labelX} ${HEIGHT - 4}v4`} />
                  <polygon points={outlineOf(plane, x)} />
                </g>
              );
            })}
          </>
        )}
      </svg>
      <div className="side-view-labels">
        {planes.map((plane) => (
          <button
            key={plane.name}
            data-role={roleOf(plane)}
            aria-pressed={plane.name === selected}
            onClick={() => onSelect(plane.name)}
          >
            <b>{plane.name}</b>
            <span>{roleOf(plane)}</span>
            <span>{serials[plane.name] || 'no serial'}</span>
            <span>z {trimmed(plane.positionMm[2], 2)} mm</span>
            <span>{plane.orientationRad.map((rad) => `${trimmed((rad * 180) / Math.PI, 1)}°`).join(' ')}</span>
            <span>{trimmed(100 * plane.materialBudget, 3)} % X₀</span>
          </button>
        ))}
      </div>
    </div>
  );
}
