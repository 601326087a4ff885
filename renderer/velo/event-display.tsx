import { useElementSize } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { MAX_PRIMARY_IP_MM, type VeloDisplayedEvent } from '../../common/velo/velo.js';
import { EmptyState } from '../components/empty-state.js';
import { useEventBrowser } from '../components/event-browser.js';
import { Panel } from '../components/panel.js';
import { useTabs } from '../components/tabs.js';
import type { Shown } from '../engine/shown.js';
import { formatCount } from '../format.js';

const MARGIN = { left: 52, right: 12, top: 8, bottom: 38 };
const RANGES = {
  Detector: { zMm: [-320, 780], zStepMm: 100, acrossMm: 52, acrossStepMm: 25 },
  Collisions: { zMm: [-200, 200], zStepMm: 50, acrossMm: 12, acrossStepMm: 5 },
};
const ZOOMS = ['Detector', 'Collisions'] as const;

type Point = [number, number];

function ticks(from: number, to: number, step: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, tick) => (first + tick) * step);
}

function Drawing({ event, zoom }: { event: VeloDisplayedEvent; zoom: keyof typeof RANGES }): ReactNode {
  const { ref, width, height } = useElementSize();
  const { zMm, zStepMm, acrossMm, acrossStepMm } = RANGES[zoom];
  const [innerWidth, innerHeight] = [
    Math.max(0, width - MARGIN.left - MARGIN.right),
    Math.max(0, height - MARGIN.top - MARGIN.bottom),
  ];
  const left = (z: number): number => (innerWidth * (z - zMm[0])) / (zMm[1] - zMm[0]);
  const top = (across: number): number => (innerHeight * (1 - across / acrossMm)) / 2;
  const place = ([z, across]: Point): string => `${left(z).toFixed(1)} ${top(across).toFixed(1)}`;
  const dots = (points: Point[]): string => points.map((point) => `M${place(point)}h0`).join('');
  const lines = (tracks: Point[][]): string => tracks.map((points) => `M${points.map(place).join('L')}`).join('');
  const label = (tick: number): string => String(tick).replace('-', '−');
  return (
    <div className="velo-drawing" ref={ref}>
      <svg role="img" aria-label={`Hits, tracks and vertices of event ${event.id}`}>
        <g transform={`translate(${MARGIN.left} ${MARGIN.top})`}>
          <rect className="velo-frame" width={innerWidth} height={innerHeight} />
          {ticks(zMm[0], zMm[1], zStepMm).map((tick) => (
            <text key={tick} x={left(tick)} y={innerHeight + 15} textAnchor="middle">
              {label(tick)}
            </text>
          ))}
          {ticks(-acrossMm, acrossMm, acrossStepMm).map((tick) => (
            <text key={tick} x={-6} y={top(tick) + 4} textAnchor="end">
              {label(tick)}
            </text>
          ))}
          <text x={innerWidth / 2} y={innerHeight + 33} textAnchor="middle">
            z [mm]
          </text>
          <text transform={`translate(-38 ${innerHeight / 2}) rotate(-90)`} textAnchor="middle">
            {event.across === 'x' ? 'x [mm]' : 'r, with the sign of x [mm]'}
          </text>
          <svg width={innerWidth} height={innerHeight}>
            <path
              className="velo-primary"
              d={lines(event.tracks.flatMap(({ start, hits }) => (start ? [[start, ...hits]] : [])))}
            />
            <path
              className="velo-displaced"
              d={lines(event.tracks.flatMap(({ start, hits }) => (start ? [] : [hits])))}
            />
            <path className="velo-unused" d={dots(event.unusedHits)} />
            <path className="velo-hits" d={dots(event.tracks.flatMap(({ hits }) => hits))} />
            {event.vertices.map(({ zMm: z, tracks }) => (
              <circle key={z} className="velo-vertex" cx={left(z)} cy={top(0)} r={4}>
                <title>{`z = ${z.toFixed(2)} mm, ${tracks} tracks`}</title>
              </circle>
            ))}
          </svg>
        </g>
      </svg>
    </div>
  );
}

function describe({ id, status, hits, tracks, vertices }: VeloDisplayedEvent): string {
  const counts = `Event ${id} · hits: ${formatCount(hits)} · tracks: ${formatCount(tracks.length)} · vertices: ${vertices.length}`;
  return status === 'ok' ? counts : `Event ${id} is incomplete: ${status.replaceAll('-', ' ')}`;
}

/** An event, seen from above. */
export function EventDisplay({ shown }: { shown: Shown }): ReactNode {
  const { event, absence, controls } = useEventBrowser<VeloDisplayedEvent>(shown, 'velo');
  const [zoom, zoomSwitch] = useTabs('Zoom', ZOOMS);
  const tools = (
    <div className="controls">
      {zoomSwitch}
      {controls}
    </div>
  );
  return (
    <Panel title="Event display" remark={event ? describe(event) : undefined} tools={tools}>
      {event ? <Drawing event={event} zoom={zoom} /> : <EmptyState title={absence} />}
      <ul className="velo-legend">
        <li data-mark="primary">Track from a vertex</li>
        <li data-mark="displaced">Track over {MAX_PRIMARY_IP_MM} mm from every vertex</li>
        <li data-mark="vertex">Primary vertex</li>
        <li data-mark="unused">Hit on no track</li>
      </ul>
    </Panel>
  );
}
