import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { DeclaredPlots } from '../components/declared-plots.js';
import { EmptyState } from '../components/empty-state.js';
import { useLive } from '../engine/live.js';
import { type Shown, useShown } from '../engine/shown.js';
import { formatSpan } from '../format.js';
import { ConnectionNotice } from './connection-notice.js';
import { Dialogues } from './dialogues.js';
import './detached-plot.css';

function describe({ kind, title, origin, number, isFilling }: Shown): string {
  return `${kind === 'run' ? `STORED ${origin}` : origin} · ${title}${kind === 'live' && number !== null && !isFilling ? ', which has ended' : ''}`;
}

/** One histogram in a window of its own. With no bar above it, it says itself what it shows and whether that is fresh. */
export function DetachedPlot({ id }: { id: string }): ReactNode {
  const { shown, error } = useShown();
  const staleForS = useLive((state) => state.staleForS);
  const spec = shown?.specs.find((candidate) => candidate.id === id);
  useDocumentTitle([spec?.plane, spec?.title, 'Beamdesk'].filter(Boolean).join(' · '));
  return (
    <main className="detached-plot">
      <p role="status" data-tone={staleForS === null ? 'neutral' : 'error'}>
        {staleForS === null
          ? shown && describe(shown)
          : `No connection to the engine. This is ${formatSpan(staleForS)} old.`}
      </p>
      {shown && spec ? (
        <DeclaredPlots shown={shown} specs={[spec]} />
      ) : (
        <EmptyState title={error?.message ?? 'This plot appears when a run fills it'} />
      )}
      <ConnectionNotice />
      <Dialogues />
    </main>
  );
}
