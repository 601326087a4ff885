import type { ReactNode } from 'react';
import { EmptyState } from '../components/empty-state.js';
import { useLive } from '../engine/live.js';
import { VIEWS } from '../views.js';
import { ConnectionNotice } from './connection-notice.js';
import { DetachedPlot } from './detached-plot.js';
import { Dialogues } from './dialogues.js';
import { useRoute } from '../engine/route.js';
import { SideNavigation } from './side-navigation.js';
import { TokenPage } from './token-page.js';
import { TopBar } from './top-bar.js';
import { ViewBody } from './view-body.js';
import { ViewBoundary } from './view-boundary.js';
import './frame.css';

export function ConsoleFrame(): ReactNode {
  const connection = useLive((state) => state.connection);
  const route = useRoute();
  const view = VIEWS.find(({ id }) => id === route.view) ?? VIEWS[0];

  if (connection === 'refused') return <TokenPage />;
  if (connection === 'connecting') return <EmptyState title="Connecting to the engine…" />;
  if (route.plot !== null) return <DetachedPlot id={route.plot} />;
  return (
    <div className="console" data-stale={connection === 'lost'}>
      <TopBar />
      <SideNavigation activeId={view.id} />
      <main key={view.id} tabIndex={0}>
        <ViewBoundary key={route.source}>
          <ViewBody view={view} />
        </ViewBoundary>
      </main>
      <ConnectionNotice />
      <Dialogues />
    </div>
  );
}
