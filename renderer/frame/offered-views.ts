import { useIsWatcher } from '../engine/live.js';
import { usePipelineEntry, type ViewEntry } from '../engine/pipeline-entry.js';
import { useOpenSetup } from '../engine/setup.js';
import { useShownPipeline } from '../engine/shown.js';
import { isOfPipeline, VIEWS } from '../views.js';

/** The views for this user, for what is shown and for the open setup. */
export function useOfferedViews(): ViewEntry[] {
  const isWatcher = useIsWatcher();
  const ofShown = usePipelineEntry(useShownPipeline());
  const ofOpen = usePipelineEntry(useOpenSetup()?.pipeline.kind);
  const isOwn = (view: ViewEntry): boolean =>
    (view.group === 'Operate' ? ofOpen : ofShown).views?.some(({ id }) => id === view.id) ?? false;
  return VIEWS.filter((view) => !(isWatcher && view.needsOperator) && (!isOfPipeline(view) || isOwn(view)));
}
