import type { ReactNode } from 'react';
import { Page } from '../components/page.js';
import { isRunning, useLive } from '../engine/live.js';
import { PIPELINES } from '../pipelines.js';
import { OpenForm } from './open-form.js';

export function StartView(): ReactNode {
  const runningId = useLive(({ current }) => (isRunning(current) ? current?.id : undefined));
  return (
    <Page
      title="Open files"
      subtitle={runningId === undefined ? undefined : `Analysis ${runningId} is running. Stop it to start another.`}
    >
      <OpenForm />
      {PIPELINES.map(({ kinds, StartPanel }) => StartPanel && <StartPanel key={kinds[0]} />)}
    </Page>
  );
}
