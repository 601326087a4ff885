import { type ReactNode, useMemo } from 'react';
import type { DeviceStatus } from '../../common/devices/devices.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import type { DeviceSetup, Setup } from '../../common/setup/setup.js';
import { Meter } from '../components/meter.js';
import { Notice } from '../components/notice.js';
import { useControl } from '../engine/live.js';
import { formatQuantity, NO_VALUE } from '../format.js';
import { IvCurve } from './iv-curve.js';
import { biasedPlanes, formatValue, heldValues, withLoadLimits } from './read-back.js';
import { SettingsTable } from './settings-table.js';

function linkOf(status: DeviceStatus | undefined): { tone: string; text: string } {
  if (!status) return { tone: 'neutral', text: 'Not connected before Configure' };
  if (status.isConnected) return { tone: 'good', text: status.state ? `Connected, ${status.state}` : 'Connected' };
  return status.linkError === null ? { tone: 'busy', text: 'Connecting' } : { tone: 'error', text: 'No link' };
}

function Ramp({ ramp }: Pick<DeviceStatus, 'ramp'>): ReactNode {
  if (!ramp) return null;
  const { fromV, toV, atV } = ramp;
  return (
    <div className="ramp" role="status" aria-label="Ramp">
      Ramping from {formatValue(fromV, 'V', 4)} to {formatValue(toV, 'V', 4)}
      <Meter fraction={(atV - fromV) / (toV - fromV)} />
    </div>
  );
}

interface DevicePanelProps {
  device: DeviceSetup;
  setup: Setup;
  parameters: ParameterInfo[];
}

/** Any kind of device, from what it declares and reports. */
export function DevicePanel({ device, setup, parameters }: DevicePanelProps): ReactNode {
  const { name, kind } = device;
  const status = useControl(({ devices }) => devices.find((candidate) => candidate.name === name));
  const sensors = biasedPlanes(device, setup);
  const own = useMemo(
    () => parameters.flatMap((one) => (one.path.startsWith(`${name}.`) ? withLoadLimits(one, device, setup) : [])),
    [parameters, name, device, setup],
  );
  const held = heldValues(status ? [status] : []);
  // What is left at an expert's default, such as an unused channel, belongs in the Setup editor alone.
  // A part has a name of its own choosing, which may also be a plane's.
  const isPart = status?.partOf !== undefined;
  const shown = isPart
    ? parameters.filter(({ path }) => held.has(path))
    : own.filter(
        ({ path, isLive, isExpert, value, default: usual }) =>
          held.has(path) || (isLive && value !== null && !(isExpert && value === usual)),
      );
  const planeNames = setup.planes.map(({ geometry }) => geometry.name);
  const readings = (status?.readings ?? []).filter(({ path }) => isPart || !planeNames.includes(path.split('.')[0]));
  const link = linkOf(status);
  return (
    <>
      <section className="panel stack settings device" aria-label={name} data-wide={shown.length > 0}>
        <header>
          <h2>{name}</h2>
          <p className="remark" title={status?.identity ?? undefined}>
            {[kind, sensors.map(({ geometry }) => geometry.name).join(', ')].filter(Boolean).join(' · ')}
          </p>
          <b className="toned" data-tone={link.tone}>
            {link.text}
          </b>
        </header>
        {readings.length > 0 && (
          <div className="device-readings">
            {readings.map(({ path, title, value, unit }) => (
              <div key={path}>
                <small>{title}</small>
                <b>{status?.isConnected ? formatQuantity(value, unit) : NO_VALUE}</b>
              </div>
            ))}
            {status?.isConnected && <Ramp ramp={status.ramp} />}
          </div>
        )}
        {shown.length > 0 && <SettingsTable parameters={shown} held={held} />}
        {status?.linkError && !status.isConnected && <Notice tone="error" title={status.linkError} />}
        {status?.conditions.map(({ code, subject, severity, what, remedy }) => (
          <Notice key={`${code}/${subject}`} tone={severity} title={what}>
            {remedy}
          </Notice>
        ))}
      </section>
      {sensors.length > 0 && <IvCurve device={name} />}
    </>
  );
}
