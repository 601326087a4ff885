import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { ActionButton } from '../components/action-button.js';
import { Page } from '../components/page.js';
import { Panel } from '../components/panel.js';
import { useTabs } from '../components/tabs.js';
import { live, useControl } from '../engine/live.js';
import { AlarmList } from './alarm-list.js';
import { AlarmHistory, Log } from './records.js';
import { play } from './sound.js';
import { useAcknowledge } from './use-acknowledge.js';

function PresentAlarms(): ReactNode {
  const acknowledge = useAcknowledge();
  const hasOpen = useControl(({ alarms }) => alarms.some(({ acknowledged }) => acknowledged === null));
  return (
    <Panel
      title="Now"
      remark="An alarm leaves this list once it is over and acknowledged. A shelved one keeps quiet for a time, also if it comes back."
      tools={
        <>
          <Button size="xs" variant="default" onClick={() => play('error')}>
            Test the sound
          </Button>
          <ActionButton
            size="xs"
            variant="default"
            disabled={!hasOpen}
            onClick={() => acknowledge.run(live.state.control!.alarms.map(({ id }) => id))}
          >
            Acknowledge all
          </ActionButton>
        </>
      }
    >
      <AlarmList />
    </Panel>
  );
}

export function AlarmsView(): ReactNode {
  const [tab, tabs] = useTabs('Alarms or log', ['Alarms', 'Log']);
  return (
    <Page title="Alarms" tabs={tabs}>
      {tab === 'Log' ? (
        <Log />
      ) : (
        <>
          <PresentAlarms />
          <AlarmHistory />
        </>
      )}
    </Page>
  );
}
