import { memo, type ReactNode } from 'react';
import { counted } from '../../common/text/format.js';
import { PMT_PITCH_MM } from '../../common/rich/rich-lattice.js';
import type { RichEventDisplay } from '../../common/rich/rich-live.js';
import { DataTable } from '../components/data-table.js';
import { useEventBrowser } from '../components/event-browser.js';
import { Panel } from '../components/panel.js';
import type { Shown } from '../engine/shown.js';
import { formatFixed } from '../format.js';

const SCALE_MM = 100;
/** Each number stands off its ring's centre in another direction, or those of rings 2 and 1 could read as 21. */
const [LABEL_SHARE, LABEL_TURN_RAD] = [0.7, 2.4];

/** One path, since two thousand elements would be laid out again with every event. */
const Lattice = memo(function Lattice({ pmtsMm }: { pmtsMm: number[] }): ReactNode {
  let path = '';
  for (let at = 0; at < pmtsMm.length; at += 2) path += `M${pmtsMm[at]} ${pmtsMm[at + 1]}h0`;
  return <path className="pmts" d={path} />;
});

/** What holds every PMT and every ring along x (0) or y (1). */
function extentMm({ pmtsMm, rings }: RichEventDisplay, axis: 0 | 1): [from: number, to: number] {
  const edges = rings.flatMap(({ xMm, yMm, radiusMm }) => [-radiusMm, radiusMm].map((mm) => mm + [xMm, yMm][axis]));
  const all = [...pmtsMm.filter((_, at) => at % 2 === axis), ...edges];
  return [Math.min(...all) - PMT_PITCH_MM, Math.max(...all) + PMT_PITCH_MM];
}

function FocalPlane({ event }: { event: RichEventDisplay }): ReactNode {
  const { pmtsMm, rings, hitsMm } = event;
  const [[leftMm, rightMm], [bottomMm, topMm]] = [extentMm(event, 0), extentMm(event, 1)];
  return (
    <svg
      role="img"
      aria-label="Hits and rings in the focal plane"
      viewBox={`${leftMm} ${-topMm} ${rightMm - leftMm} ${topMm - bottomMm}`}
    >
      <g transform="scale(1 -1)">
        <Lattice pmtsMm={pmtsMm} />
        {rings.map(({ xMm, yMm, radiusMm }, ring) => (
          <circle key={ring} className="ring" cx={xMm} cy={yMm} r={radiusMm} />
        ))}
        {hitsMm.map(({ channel, xMm, yMm }, hit) => (
          <circle key={hit} className="hit" cx={xMm} cy={yMm} r={PMT_PITCH_MM / 2}>
            <title>{`Channel ${channel}`}</title>
          </circle>
        ))}
      </g>
      {rings.map(({ xMm, yMm, radiusMm }, ring) => (
        <text
          key={ring}
          className="ring-number"
          x={xMm + LABEL_SHARE * radiusMm * Math.cos(ring * LABEL_TURN_RAD)}
          y={-yMm + LABEL_SHARE * radiusMm * Math.sin(ring * LABEL_TURN_RAD)}
        >
          {ring + 1}
        </text>
      ))}
      <path className="scale" d={`M${leftMm + 5} ${-bottomMm - 8}h${SCALE_MM}`} />
      <text x={leftMm + 5} y={-bottomMm - 20}>{`${SCALE_MM} mm`}</text>
    </svg>
  );
}

function verdictOf({ conditions, hits, rings, signalChi2, threePionChi2 }: RichEventDisplay): string {
  const fit =
    signalChi2 === null ? '' : ` χ² ${formatFixed(signalChi2, 1)} as πμμ, ${formatFixed(threePionChi2, 1)} as πππ.`;
  return `${conditions.accepted ? 'Accepted' : 'Rejected'}: ${hits} hits, ${counted(rings.length, 'ring')}.${fit}`;
}

/** An event's hits and rings on the PMTs of both flanges. */
export function RingDisplay({ shown }: { shown: Shown }): ReactNode {
  const { event, absence, controls } = useEventBrowser<RichEventDisplay>(shown, 'rich');
  return (
    <Panel title="Ring display" remark={event ? `${verdictOf(event)} Lengths in mm.` : absence} tools={controls}>
      <div className="ring-display">
        {event ? <FocalPlane event={event} /> : <div />}
        <DataTable
          rows={event?.rings ?? []}
          columns={[
            { title: 'Ring', cell: (_, ring) => ring + 1, isText: true, width: '3rem' },
            { title: 'x', cell: ({ xMm }) => formatFixed(xMm, 0) },
            { title: 'y', cell: ({ yMm }) => formatFixed(yMm, 0) },
            { title: 'Radius', cell: ({ radiusMm }) => formatFixed(radiusMm, 1) },
            { title: 'Hits', cell: ({ hits }) => hits },
          ]}
        />
      </div>
    </Panel>
  );
}
