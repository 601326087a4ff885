import { useElementSize } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { TelescopeEvent } from '../../common/telescope/event-display.js';
import type { Plane, Vector3 } from '../../common/geometry/geometry.js';
import { rotate, rotationOf } from '../../common/geometry/rotation.js';
import { useEventBrowser } from '../components/event-browser.js';
import type { Shown } from '../engine/shown.js';
import { formatFixed, formatNumber } from '../format.js';
import './event-display.css';
import { NoTracksNotice } from './no-tracks-notice.js';
import { geometryShown, isTrackless } from './shown.js';

/** How a step along x, into the screen, moves a point: as a share of the same step along y. */
const DEPTH = { right: 0.42, up: 0.32 };

function cornersOf(plane: Plane): Vector3[] {
  const [halfXMm, halfYMm] = [(plane.columns * plane.pitchMm[0]) / 2, (plane.rows * plane.pitchMm[1]) / 2];
  return [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(
    ([x, y]) =>
      rotate(rotationOf(plane), [x * halfXMm, y * halfYMm, 0]).map(
        (offset, axis) => offset + plane.positionMm[axis],
      ) as Vector3,
  );
}

/** An oblique view that fits the planes into a box, with the transverse scale stretched. */
function projection(
  planes: Plane[],
  width: number,
  height: number,
): { project: (point: Vector3) => [number, number]; stretch: number } {
  const corners = planes.flatMap(cornersOf);
  const extent = (valueOf: (point: Vector3) => number): [least: number, span: number] => {
    const values = corners.map(valueOf);
    return [Math.min(...values), Math.max(...values) - Math.min(...values) || 1];
  };
  const upOf = ([x, y]: Vector3): number => y + DEPTH.up * x;
  const [[lowMm, tallMm], [nearMm, deepMm], [firstMm, longMm]] = [
    extent(upOf),
    extent(([x]) => x),
    extent(([, , z]) => z),
  ];
  const across = Math.min((0.8 * height) / tallMm, (0.6 * width) / planes.length / (DEPTH.right * deepMm));
  const along = (0.9 * width - across * DEPTH.right * deepMm) / longMm;
  return {
    project: (point) => [
      0.05 * width + along * (point[2] - firstMm) + across * DEPTH.right * (point[0] - nearMm),
      0.43 * height - across * (upOf(point) - lowMm - tallMm / 2),
    ],
    stretch: across / along,
  };
}

/** A frame with a track, over the tracks of the other frames at hand. */
export function EventDisplay({ shown }: { shown: Shown }): ReactNode {
  const { event: frame, events, absence, controls } = useEventBrowser<TelescopeEvent>(shown, 'telescope');
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const planes = geometryShown(shown)?.planes ?? [];
  const { project, stretch } = projection(planes, width, height);
  const pointsOf = (points: Vector3[]): string => points.map(project).join(' ');
  if (isTrackless(shown)) return <NoTracksNotice title="The event display shows tracks." />;
  const isDrawn = width > 0 && planes.length > 0;
  return (
    <figure className="panel event-display" aria-label="Event display">
      <div className="panel-heading">
        <h2>Event display</h2>
        {controls}
      </div>
      <p className="remark">
        {frame
          ? `A frame of ${frame.hits.length} hits, ${frame.tracks.length === 1 ? 'a track' : `${frame.tracks.length} tracks`} with χ²/ndf ${frame.tracks.map(({ chi2PerNdf }) => formatFixed(chi2PerNdf, 1)).join(', ')}. Other frames are faint.`
          : absence}
      </p>
      <div ref={ref}>
        {isDrawn && (
          <svg width={width} height={height} role="img" aria-label="The planes, with hits and tracks">
            {planes.map((plane) => (
              <g key={plane.name} data-dut={plane.isDut}>
                <polygon points={pointsOf(cornersOf(plane))} />
                <text x={project(plane.positionMm)[0]} y={height} dy="-1.5em">
                  {plane.name}
                </text>
                <text x={project(plane.positionMm)[0]} y={height} dy="-0.3em">
                  {formatNumber(plane.positionMm[2])} mm
                </text>
              </g>
            ))}
            {events.flatMap((event, age) =>
              event.tracks.map(({ clusters }, track) => (
                <polyline
                  key={`${age}/${track}`}
                  data-chosen={event === frame}
                  points={pointsOf(clusters.map(({ positionMm }) => positionMm))}
                />
              )),
            )}
            {frame?.hits.map(({ plane, column, row, positionMm }, hit) => (
              <circle key={hit} cx={project(positionMm)[0]} cy={project(positionMm)[1]}>
                <title>{`${plane}: column ${column}, row ${row}`}</title>
              </circle>
            ))}
          </svg>
        )}
      </div>
      <p className="remark">
        Beam from the left, y up, x into the screen{isDrawn && `; x and y stretched ${formatNumber(stretch, 2)} times`}.
      </p>
    </figure>
  );
}
