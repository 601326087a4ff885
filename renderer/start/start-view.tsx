import type { ReactNode } from 'react';
import { RawFilePanel } from '../analyses/raw-file-panel.js';
import { Page } from '../components/page.js';
import { isRunning, useLive } from '../engine/live.js';
import { PIPELINES } from '../pipelines.js';
import { ReplayForm } from './replay-form.js';

export function StartView(): ReactNode {
  const runningId = useLive(({ current }) => (isRunning(current) ? current?.id : undefined));
  return (
    <Page
      title="Open files"
      subtitle={runningId === undefined ? undefined : `Analysis ${runningId} is running. Stop it to start another.`}
    >
      <ReplayForm />
      <RawFilePanel />
      {PIPELINES.map(({ kinds, StartPanel }) => StartPanel && <StartPanel key={kinds[0]} />)}
    </Page>
  );
}
