import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { ActionButton } from './action-button.js';
import { useAction } from '../engine/action.js';
import { api, queryClient } from '../engine/api.js';
import type { Shown } from '../engine/shown.js';

const refresh = { onSuccess: () => queryClient.invalidateQueries({ queryKey: ['since-clearing'] }) };

export function ClearPlots({ shown: { kind, isFilling, clearedAtMs } }: { shown: Shown }): ReactNode {
  const clear = useAction('Clear plots', () => api.plots.clear.mutate(), refresh);
  const restore = useAction('Whole run', () => api.plots.restore.mutate(), refresh);
  if (kind !== 'live') return null;
  return (
    <Button.Group>
      <ActionButton
        size="xs"
        variant="default"
        title="Starts the plots afresh. The run keeps everything."
        disabled={!isFilling}
        onClick={() => clear.run()}
      >
        Clear plots
      </ActionButton>
      <ActionButton
        size="xs"
        variant="default"
        title="Shows everything since the run began"
        disabled={clearedAtMs === null}
        onClick={() => restore.run()}
      >
        Whole run
      </ActionButton>
    </Button.Group>
  );
}
