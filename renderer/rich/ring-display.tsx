import { Button } from '@mantine/core';
import { memo, type ReactNode, useMemo, useState } from 'react';
import { builtInChannelMap, focalPlanePositions, PMT_PITCH_MM } from '../../common/rich-lattice.js';
import type { RichEventDisplay, RichLiveSettings } from '../../common/rich-live.js';
import { DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';
import { usePolled } from '../engine/polled.js';
import { formatFixed } from '../format.js';

const PERIOD_MS = 1000;
const HALF_SIDE_MM = 330;
const SCALE_MM = 100;

/** One path, since two thousand elements would be laid out again with every event. */
const Lattice = memo(function Lattice({ positionsMm }: { positionsMm: Float32Array }): ReactNode {
  let path = '';
  for (let at = 0; at < positionsMm.length; at += 2) {
    if (!Number.isNaN(positionsMm[at])) path += `M${positionsMm[at].toFixed(1)} ${positionsMm[at + 1].toFixed(1)}h0`;
  }
  return <path className="pmts" d={path} />;
});

function verdictOf({ conditions, hits, rings, signalChi2, threePionChi2 }: RichEventDisplay): string {
  const fit =
    signalChi2 === null ? '' : ` χ² ${formatFixed(signalChi2, 1)} as πμμ, ${formatFixed(threePionChi2, 1)} as πππ.`;
  return `${conditions.accepted ? 'Accepted' : 'Rejected'}: ${hits} hits, ${rings.length} ring${rings.length === 1 ? '' : 's'}.${fit}`;
}

/** A recent event's hits and rings on the PMTs of both flanges. */
export function RingDisplay({ settings, isFilling }: { settings: RichLiveSettings; isFilling: boolean }): ReactNode {
  const [isHeld, setHeld] = useState(false);
  const { data } = usePolled(['rich-event'], () => api.control.event.query(), isFilling && !isHeld && PERIOD_MS);
  const event = data?.kind === 'rich' ? (data as RichEventDisplay) : undefined;
  const positionsMm = useMemo(() => focalPlanePositions(builtInChannelMap(), settings), [settings]);
  const centreMm = -(settings.juraOffsetMm[0] + settings.saleveOffsetMm[0]) / 2;
  const leftMm = centreMm - 1.1 * HALF_SIDE_MM;
  const hold = (
    <Button size="compact-sm" variant="default" disabled={!isFilling} onClick={() => setHeld(!isHeld)}>
      {isHeld ? 'Follow' : 'Hold'}
    </Button>
  );
  return (
    <Panel
      title="Ring display"
      remark={event ? `${verdictOf(event)} Lengths in mm.` : 'No event with a ring yet.'}
      tools={hold}
    >
      <div className="ring-display">
        <svg
          role="img"
          aria-label="Hits and rings in the focal plane"
          viewBox={`${leftMm} ${-HALF_SIDE_MM} ${2.2 * HALF_SIDE_MM} ${2 * HALF_SIDE_MM}`}
        >
          <g transform="scale(1 -1)">
            <Lattice positionsMm={positionsMm} />
            {event?.rings.map(({ xMm, yMm, radiusMm }, ring) => (
              <circle key={ring} className="ring" cx={xMm} cy={yMm} r={radiusMm} />
            ))}
            {event?.hitsMm.map(({ channel, xMm, yMm }, hit) => (
              <circle key={hit} className="hit" cx={xMm} cy={yMm} r={PMT_PITCH_MM / 2}>
                <title>{`Channel ${channel}`}</title>
              </circle>
            ))}
          </g>
          {event?.rings.map(({ xMm, yMm }, ring) => (
            <text key={ring} className="ring-number" x={xMm} y={-yMm}>
              {ring + 1}
            </text>
          ))}
          <path className="scale" d={`M${leftMm + 5} ${HALF_SIDE_MM - 8}h${SCALE_MM}`} />
          <text x={leftMm + 5} y={HALF_SIDE_MM - 20}>{`${SCALE_MM} mm`}</text>
        </svg>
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
