import { type ReactNode, useState } from 'react';
import { EmptyState } from '../components/empty-state.js';
import { Page } from '../components/page.js';
import { Panel } from '../components/panel.js';
import { ProcedureList } from '../components/procedure-parts.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';
import { TuningPanel } from './tuning-detail.js';
import { TuningForm } from './tuning-form.js';

const POLL_MS = 500;

export function TuningView(): ReactNode {
  const [chosenId, setChosenId] = useState<number>();
  const activeId = useControl(({ procedure }) => (procedure?.kind === 'tuning' ? procedure.id : undefined));
  const version = useControl(({ setup }) => setup.version);
  const list = usePolled(['tunings', activeId, version], () => api.tunings.list.query(), 4 * POLL_MS);
  const tunings = list.data ?? [];
  const id = chosenId ?? activeId ?? tunings.at(0)?.id;
  const listed = tunings.find((one) => one.id === id);
  const read = async (): Promise<Awaited<ReturnType<typeof api.tunings.get.query>> | null> =>
    id === undefined ? null : api.tunings.get.query({ id });
  // A result can be megabytes, so it is read again only when its entry in the list has changed.
  const { data: tuning } = usePolled(
    ['tuning', id, listed?.status, listed?.accepted?.atMs],
    read,
    id === activeId && POLL_MS,
  );
  const entries = tunings.map((one) => ({ ...one, state: one.accepted ? 'accepted' : one.status }));
  return (
    <Page title="Tuning" subtitle="A tuning measures and proposes. The setup changes only when you accept.">
      <div className="procedure-layout">
        <div className="stack">
          <TuningForm onStarted={setChosenId} />
          {tunings.length > 0 && (
            <Panel title="Tunings">
              <ProcedureList entries={entries} shownId={id} onShow={setChosenId} />
            </Panel>
          )}
        </div>
        {tuning ? (
          <TuningPanel key={tuning.id} tuning={tuning} onChange={list.refetch} />
        ) : (
          <EmptyState title="No tuning yet">
            The usual order: IV curve, noise scan, S-curves, trimming, timing-in.
          </EmptyState>
        )}
      </div>
    </Page>
  );
}
