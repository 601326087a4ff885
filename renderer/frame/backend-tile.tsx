import { Popover } from '@mantine/core';
import type { ReactNode } from 'react';
import { describeBackend, GPU_API_NAMES, gpuApiOf } from '../../common/trigger/backend-names.js';
import { FallbackReason } from '../components/fallback-reason.js';
import { useControl } from '../engine/live.js';

/** Where the present or last run is reconstructed. A click gives the device, and why a faster one is not in use. */
export function BackendTile(): ReactNode {
  const backend = useControl(({ acquisition }) => acquisition?.trigger?.backend);
  if (!backend) return null;
  const { kind, software, fallbackReason } = backend;
  const api = gpuApiOf(backend);
  const question = software ? 'Why no real GPU?' : api ? 'why?' : 'Why no GPU?';
  const below = [api && GPU_API_NAMES[api], fallbackReason && question].filter(Boolean);
  return (
    <Popover position="bottom-end" width="28rem" shadow="md" zIndex="var(--mantine-z-index-popover)">
      <Popover.Target>
        <button className="backend-tile" title={`Back end: ${describeBackend(backend)}. ${fallbackReason ?? ''}`}>
          <b>{software ? 'Software GPU' : kind.toUpperCase()}</b>
          <span>{below.join(' · ')}</span>
        </button>
      </Popover.Target>
      <Popover.Dropdown className="backend-details">
        <p>The back end of the present or last run is the {describeBackend(backend)}.</p>
        <FallbackReason backend={backend} />
        {fallbackReason && (
          <p className="remark">
            <code>beamdesk doctor</code> checks this computer, and says what to mend.
          </p>
        )}
      </Popover.Dropdown>
    </Popover>
  );
}
