import type { ReactNode } from 'react';
import { EmptyState } from '../components/empty-state.js';
import { useLive } from '../engine/live.js';
import { VIEWS } from '../views.js';
import { useRoute } from './route.js';
import { SideNavigation } from './side-navigation.js';
import { TokenPage } from './token-page.js';
import { TopBar } from './top-bar.js';
import { ViewBoundary } from './view-boundary.js';

export function ConsoleFrame(): ReactNode {
  const connection = useLive((state) => state.connection);
  const isStale = useLive((state) => state.staleForS !== null);
  const defaultView = useLive((state) => (state.current ? 'overview' : 'start'));
  const wanted = useRoute().view ?? defaultView;
  const { id, View } = VIEWS.find((view) => view.id === wanted) ?? VIEWS[0];

  if (connection === 'refused') return <TokenPage />;
  return (
    <div className="console">
      <TopBar />
      <SideNavigation activeId={id} />
      <main key={id} data-stale={isStale}>
        <ViewBoundary>{connection === 'connecting' ? <EmptyState title="Connecting…" /> : <View />}</ViewBoundary>
      </main>
    </div>
  );
}
