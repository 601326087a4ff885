import type { ReactNode } from 'react';
import type { Shown } from '../engine/shown.js';
import { EmptyState } from './empty-state.js';

/** `awaited` is what the pipeline counts: `tracks`. */
export function NoResults({ shown, awaited = 'events' }: { shown: Shown; awaited?: string }): ReactNode {
  if (shown.isFilling) return <EmptyState title={`Waiting for the first ${awaited}…`} />;
  const remedy = shown.kind === 'run' && <p>Re-analyse, under Record, makes them from the raw data.</p>;
  return <EmptyState title="No results">{remedy}</EmptyState>;
}
