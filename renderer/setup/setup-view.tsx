import { SegmentedControl } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Notice } from '../components/notice.js';
import { Page } from '../components/page.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { useStore } from '../engine/store.js';
import { type Base, drafting, draftOrBase } from './draft.js';
import { ExpertLockButton } from './expert-lock.js';
import { ExportButton, StartMenu } from './file-menus.js';
import { History } from './history.js';
import './setup.css';
import { Workbench } from './workbench.js';

export function SetupView(): ReactNode {
  const [name, version] = [useControl(({ setup }) => setup.name), useControl(({ setup }) => setup.version)];
  const draft = useStore(drafting, (state) => state.draft);
  const [tab, setTab] = useState('Edit');
  // Text and number arrive together, so that a draft never takes the number of one version and the text of another.
  const { data: base, error } = useQuery({
    queryKey: ['setup-text', version],
    queryFn: async (): Promise<Base> => {
      const { setup } = await api.setups.get.query({ version, isBrief: true });
      return { baseVersion: version, text: setup.text };
    },
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
  const tools = (
    <div className="controls">
      {tab === 'Edit' && <StartMenu />}
      {tab === 'Edit' && base && <ExportButton draft={draftOrBase(draft, base)} />}
      <ExpertLockButton />
      <SegmentedControl size="sm" aria-label="Show" data={['Edit', 'History']} value={tab} onChange={setTab} />
    </div>
  );
  const subtitle = `${name}, version ${version}, is open${draft?.origin ? ` · the draft is from ${draft.origin}` : ''}`;
  return (
    <div className="setup-view">
      <Page title="Setup editor" subtitle={subtitle} tools={tools}>
        {error && <Notice tone="error" title={error.message} />}
        {tab === 'History' ? <History openVersion={version} /> : base && <Workbench base={base} />}
      </Page>
    </div>
  );
}
