import { type ReactNode, useState } from 'react';
import type { ScanDetail } from '../../common/procedures/scans.js';
import { EmptyState } from '../components/empty-state.js';
import { Page } from '../components/page.js';
import { Panel } from '../components/panel.js';
import { ProcedureList } from '../components/procedure-parts.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';
import { ScanPanel } from './scan-detail.js';
import { ScanForm } from './scan-form.js';

const POLL_MS = 500;

export function ScansView(): ReactNode {
  const [chosenId, setChosenId] = useState<number>();
  const activeId = useControl(({ procedure }) => (procedure?.kind === 'scan' ? procedure.id : undefined));
  const { data: scans = [] } = usePolled(['scans'], () => api.scans.list.query(), 2 * POLL_MS);
  const id = chosenId ?? activeId ?? scans.at(0)?.id;
  const read = async (): Promise<ScanDetail | null> => (id === undefined ? null : api.scans.get.query({ id }));
  const { data: scan } = usePolled(['scan', id], read, id === activeId ? POLL_MS : 4 * POLL_MS);
  const entries = scans.map((one) => ({ ...one, state: `${one.status} ${one.done}/${one.points}` }));
  return (
    <Page title="Scans" subtitle="Each point is a run. The settings are restored when a scan ends or is aborted.">
      <div className="procedure-layout">
        <div className="stack">
          <ScanForm onAdded={(added) => setChosenId(activeId === undefined ? added : undefined)} />
          {scans.length > 0 && (
            <Panel title="Queue and earlier scans">
              <ProcedureList entries={entries} shownId={id} onShow={setChosenId} />
            </Panel>
          )}
        </div>
        {scan ? (
          <ScanPanel key={scan.id} scan={scan} />
        ) : (
          <EmptyState title="No scan yet">
            Choose a parameter and its values. The curves grow here, point by point.
          </EmptyState>
        )}
      </div>
    </Page>
  );
}
