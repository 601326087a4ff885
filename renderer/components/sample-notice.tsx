import type { ReactNode } from 'react';
import { AS_RECORDED } from '../../common/review/review.js';
import { analysedShare, fullCount } from '../../common/runs/sampling.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import type { Shown } from '../engine/shown.js';
import { formatCount, formatPercent } from '../format.js';
import { hrefTo, navigate } from '../engine/route.js';
import { refreshCatalogue, useCatalogue } from '../engine/run-queries.js';
import { ActionButton } from './action-button.js';
import { Notice } from './notice.js';

function Completion({ run }: { run: number }): ReactNode {
  const { data: replays } = useCatalogue(['replays', run], () => api.runs.reanalyses.query({ run }));
  const complete = useAction('Complete by replay', () => api.runs.queueReanalyses.mutate({ runs: [run] }), {
    onSuccess: ({ id }) => (id === null ? refreshCatalogue() : navigate({ source: `analysis/${id}` })),
  });
  const replay = replays?.findLast(
    ({ description, status }) => description === AS_RECORDED && (status === 'complete' || status === 'running'),
  );
  if (replay)
    return <a href={hrefTo({ source: `analysis/${replay.id}` })}>Analysis {replay.id} has all of the data.</a>;
  return (
    <ActionButton size="compact-xs" loading={complete.isPending} onClick={() => complete.run()}>
      Complete by replay
    </ActionButton>
  );
}

/** Says so if a run's numbers and plots come from a sample, and offers the replay that gives the full ones. */
export function SampleNotice({ shown: { acquisition, isFilling } }: { shown: Shown }): ReactNode {
  const share = acquisition ? analysedShare(acquisition) : 1;
  if (!acquisition || share === 1) return null;
  const events = fullCount(acquisition, 'events');
  const isRecorded = !acquisition.recording.isOff;
  return (
    <Notice tone="warning" title={`Only ${formatPercent(share)} of the data were analysed.`}>
      Counts and plots are of that sample.{' '}
      {events && `${events.isEstimate ? 'About ' : ''}${formatCount(events.count)} events were received. `}
      {isRecorded &&
        (isFilling ? 'A replay after the run gives the full numbers.' : <Completion run={acquisition.run} />)}
    </Notice>
  );
}
