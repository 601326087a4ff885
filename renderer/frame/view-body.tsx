import type { ReactNode } from 'react';
import { EmptyState } from '../components/empty-state.js';
import { ShownPage } from '../components/shown-page.js';
import type { ViewEntry } from '../engine/pipeline-entry.js';
import { useOfferedViews } from './offered-views.js';
import { hrefTo } from '../engine/route.js';

/** A pipeline's view stays open when the user turns to other data, but never draws another pipeline's. */
export function ViewBody({ view }: { view: ViewEntry }): ReactNode {
  const isOffered = useOfferedViews().includes(view);
  if (isOffered || view.group !== 'Data') return <view.View />;
  return (
    <ShownPage title={view.title} isWithoutHistograms>
      {({ pipeline }) =>
        pipeline && (
          <EmptyState title={`The pipeline "${pipeline}" has no ${view.title} view`}>
            <a href={hrefTo({ view: 'overview' })}>Go to the overview</a>
          </EmptyState>
        )
      }
    </ShownPage>
  );
}
