import { SegmentedControl } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import type { Setup } from '../../common/setup/setup.js';
import { CommandButton } from '../components/command-button.js';
import { EmptyState } from '../components/empty-state.js';
import { Page } from '../components/page.js';
import { useControl } from '../engine/live.js';
import { useOpenSetup } from '../engine/setup.js';
import { useStore } from '../engine/store.js';
import { hrefTo } from '../engine/route.js';
import { ExpertLockButton } from '../setup/expert-lock.js';
import { ApplyBar } from './apply-bar.js';
import './detector.css';
import { DevicePanel } from './device-panel.js';
import { MaskEditor } from './mask-editor.js';
import { keepOnly, pending, useParameters } from './pending.js';
import { PlanesPanel } from './planes-panel.js';

/** In the permanent bar, so that a change is not thought applied once the view is left. */
export function UnappliedChanges(): ReactNode {
  const isWaiting = useStore(
    pending,
    ({ values, maskSteps }) => Object.keys(values).length > 0 || Object.values(maskSteps).some(Boolean),
  );
  if (!isWaiting) return null;
  return (
    <a className="toned unapplied" data-tone="warning" href={hrefTo({ view: 'detector' })}>
      Unapplied changes
    </a>
  );
}

/** Those of the setup, and those that are driven through them. */
function Devices({ setup, parameters }: { setup: Setup; parameters: ParameterInfo[] }): ReactNode {
  const statuses = useControl(({ devices }) => devices);
  const parts = statuses.flatMap(({ name, kind, partOf }) =>
    partOf === undefined ? [] : { name, kind, settings: {} },
  );
  return (
    <div className="devices">
      {[...setup.devices, ...parts].map((device) => (
        <DevicePanel key={`${device.kind} ${device.name}`} device={device} setup={setup} parameters={parameters} />
      ))}
    </div>
  );
}

export function DetectorView(): ReactNode {
  const [setup, parameters] = [useOpenSetup(), useParameters()];
  const hasMaskSteps = useStore(pending, ({ maskSteps }) => Object.values(maskSteps).some(Boolean));
  const [chosenTab, setTab] = useState('planes');
  useEffect(() => parameters && keepOnly(parameters), [parameters]);
  if (!setup || !parameters) return <Page title="Detector">{null}</Page>;

  const hasPlanes = setup.planes.length > 0;
  const setsChips = setup.planes.some(({ chip }) => !setup.chips[chip].isExternal);
  const tab = hasPlanes && (setsChips || chosenTab !== 'planes') ? chosenTab : 'devices';
  const tabs = [
    ...(setsChips ? [{ value: 'planes', label: 'Planes' }] : []),
    { value: 'devices', label: 'Supplies and devices' },
    { value: 'masks', label: hasMaskSteps ? 'Masks •' : 'Masks' },
  ];
  const tools = (
    <div className="controls">
      {hasPlanes && <SegmentedControl size="sm" aria-label="Show" data={tabs} value={tab} onChange={setTab} />}
      <CommandButton command="configure" size="xs" variant="default" />
      <CommandButton command="ramp-up" size="xs" variant="default" />
      <ExpertLockButton />
    </div>
  );
  return (
    <Page title="Detector" subtitle={setup.name} tools={tools}>
      {tab === 'masks' ? <MaskEditor setup={setup} /> : <ApplyBar parameters={parameters} />}
      {tab === 'planes' && <PlanesPanel setup={setup} parameters={parameters} />}
      {tab === 'devices' && setup.devices.length === 0 && (
        <EmptyState title="This setup has no devices">
          <a href={hrefTo({ view: 'setup' })}>Add one in the Setup editor</a>
        </EmptyState>
      )}
      {tab === 'devices' && <Devices setup={setup} parameters={parameters} />}
    </Page>
  );
}
