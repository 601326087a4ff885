import { CircleCheck, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import { STATES } from '../../common/runs/run-control.js';
import { ActionButton } from '../components/action-button.js';
import { CommandButton } from '../components/command-button.js';
import { Notice } from '../components/notice.js';
import { Page } from '../components/page.js';
import { Panel } from '../components/panel.js';
import { IvCurve } from '../detector/iv-curve.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { useControl, useLive } from '../engine/live.js';
import { DeviceTable } from './device-table.js';
import { FaultPanel } from './fault-panel.js';
import { RunLimits } from './run-limits.js';
import './control.css';

function Holder(): ReactNode {
  const name = useControl(({ holder }) => holder?.name);
  const isMine = useLive(({ control, clientId }) => control?.holder?.clientId === clientId);
  const take = useAction('Take control', (_: void, force) => api.control.take.mutate({ force }));
  const release = useAction('Release control', () => api.control.release.mutate());
  return (
    <>
      <span className="remark">{isMine ? 'This window holds control' : `${name ?? 'Nobody'} holds control`}</span>
      <ActionButton size="xs" variant="default" w="9rem" onClick={() => (isMine ? release : take).run()}>
        {isMine ? 'Release control' : 'Take control'}
      </ActionButton>
    </>
  );
}

function Steps(): ReactNode {
  const state = useControl((snapshot) => snapshot.state);
  const error = useControl((snapshot) => snapshot.error);
  return (
    <Panel
      title="Step by step"
      remark={`${STATES[state].label}: ${STATES[state].meaning.replace(/^./, (first) => first.toLowerCase())}.`}
    >
      <div className="stack">
        <div className="steps">
          {(['configure', 'ramp-up', 'start', 'stop', 'ramp-down', 'reset'] as const).map((command) => (
            <CommandButton key={command} command={command} variant="default" px={0} />
          ))}
        </div>
        {error !== null && (
          <Notice tone="error" title="Mend this, then reset.">
            {error}
          </Notice>
        )}
        <RunLimits />
      </div>
    </Panel>
  );
}

function Preflight(): ReactNode {
  const items = useControl(({ preflight }) => preflight);
  const open = items.filter(({ problem }) => problem !== null).length;
  return (
    <Panel
      title="Pre-flight list"
      remark={
        open > 0 ? `${open} of ${items.length} stand in the way of a run.` : 'Nothing stands in the way of a run.'
      }
    >
      <ul className="preflight" tabIndex={0}>
        {items.map(({ check, problem }, index) => (
          <li key={index} data-tone={problem === null ? 'good' : 'warning'}>
            {problem === null ? (
              <CircleCheck aria-label="Passed" role="img" />
            ) : (
              <CircleX aria-label="Not passed" role="img" />
            )}
            {problem ?? check}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function BiasCurves(): ReactNode {
  const devices = useControl((snapshot) => snapshot.devices);
  const supplies = devices.filter(({ readings }) => readings.some(({ role }) => role === 'leakage'));
  if (supplies.length === 0) return null;
  return (
    <div className="stack">
      {supplies.map(({ name }) => (
        <IvCurve key={name} device={name} />
      ))}
    </div>
  );
}

export function ControlView(): ReactNode {
  const setup = useControl(({ setup }) => `${setup.name}, version ${setup.version}`);
  const isSimulated = useControl(({ mode }) => mode === 'SIMULATION');
  return (
    <Page title="Run control" subtitle={setup} tools={<Holder />}>
      <div className="columns">
        <Steps />
        <Preflight />
      </div>
      <div className="devices-and-bias">
        <DeviceTable />
        <BiasCurves />
      </div>
      {isSimulated && <FaultPanel />}
    </Page>
  );
}
