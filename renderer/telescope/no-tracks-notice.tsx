import type { ReactNode } from 'react';
import { NO_TRACKS_REASON } from '../../common/geometry/geometry.js';
import { Notice } from '../components/notice.js';

/** Stands in for a view that has nothing to show without tracks. */
export function NoTracksNotice({ title }: { title: string }): ReactNode {
  return (
    <Notice tone="neutral" title={title}>
      These planes give hit maps, clusters and spectra only, since {NO_TRACKS_REASON}.
    </Notice>
  );
}
