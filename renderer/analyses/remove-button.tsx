import type { ReactNode } from 'react';
import { isRemovable } from '../../common/review/removal.js';
import { ActionButton } from '../components/action-button.js';
import { useAction } from '../engine/action.js';
import { api, queryClient } from '../engine/api.js';
import { ask } from '../engine/dialogue.js';
import { sourceOf } from '../engine/live.js';
import { navigate, type Route, useRoute } from '../engine/route.js';
import { refreshCatalogue } from '../engine/run-queries.js';
import { choose } from '../runs/review-state.js';

/** So that no view goes on asking for the analysis. */
async function forget(id: number, { source, reference }: Route): Promise<void> {
  const removed = sourceOf(id);
  choose([removed], false);
  navigate({ source: source === removed ? null : source, reference: reference === removed ? null : reference });
  queryClient.removeQueries({ queryKey: ['analysis', id] });
  await Promise.all([queryClient.invalidateQueries({ queryKey: ['analyses'] }), refreshCatalogue()]);
}

/** Draws nothing for an analysis that has a result. */
export function RemoveButton({ id, status }: { id: number; status: string }): ReactNode {
  const route = useRoute();
  const remove = useAction('Remove', () => api.analysis.remove.mutate({ id }), { onSuccess: () => forget(id, route) });
  const confirm = async (): Promise<void> => {
    const text = 'Its settings and its error message go with it. The files that it read stay.';
    if (await ask({ title: `Remove analysis ${id}?`, text, confirm: 'Remove' })) remove.run();
  };
  return (
    isRemovable(status) && (
      <ActionButton
        size="compact-sm"
        variant="default"
        aria-label={`Remove analysis ${id}`}
        disabled={remove.isPending}
        onClick={() => void confirm()}
      >
        Remove
      </ActionButton>
    )
  );
}
