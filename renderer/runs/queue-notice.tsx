import type { ReactNode } from 'react';
import { counted } from '../../common/text/format.js';
import { ActionButton } from '../components/action-button.js';
import { Notice } from '../components/notice.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { refreshCatalogue } from '../engine/run-queries.js';
import { useReanalysisQueue } from './reanalysis-queue.js';

/** How the last queue of re-analyses has ended. */
export function QueueNotice(): ReactNode {
  const { current, waiting, done, problem } = useReanalysisQueue();
  const clear = useAction('Dismiss', () => api.runs.clearReanalysisQueue.mutate(), { onSuccess: refreshCatalogue });
  if (current !== null || waiting.length > 0 || (problem === null && done === 0)) return null;
  const title = problem === null ? `Re-analysed ${counted(done, 'run')}.` : 'The re-analysis did not finish.';
  return (
    <Notice tone={problem === null ? 'good' : 'error'} title={title}>
      {problem}{' '}
      <ActionButton size="compact-xs" variant="default" onClick={() => clear.run()}>
        Dismiss
      </ActionButton>
    </Notice>
  );
}
