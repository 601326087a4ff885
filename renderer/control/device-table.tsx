import type { ReactNode } from 'react';
import type { DeviceStatus, Reading } from '../../common/devices/devices.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Meter } from '../components/meter.js';
import { Panel } from '../components/panel.js';
import type { Tone } from '../components/vocabulary.js';
import { useControl } from '../engine/live.js';
import { formatFixed, formatQuantity, formatSpan } from '../format.js';
import { READING_STALE_AFTER_S } from '../frame/bias-reading.js';

const ageOf = ({ polledAtMs }: DeviceStatus, nowMs: number): number => (nowMs - (polledAtMs ?? nowMs)) / 1000;
const isStale = (device: DeviceStatus, nowMs: number): boolean =>
  !device.isConnected || ageOf(device, nowMs) > READING_STALE_AFTER_S;

function stateOf(device: DeviceStatus, nowMs: number): [Tone, string] {
  const age = device.polledAtMs === null ? '' : `, read ${formatSpan(ageOf(device, nowMs))} ago`;
  if (isStale(device, nowMs)) return ['error', `${device.isConnected ? 'Slow' : 'No link'}${age}`];
  if (device.ramp) return ['busy', `Ramping to ${formatFixed(device.ramp.toV, 0)} V`];
  const worst = device.conditions.find(({ severity }) => severity === 'error') ?? device.conditions.at(0);
  return worst
    ? [worst.severity, worst.code.replaceAll('-', ' ')]
    : ['good', device.state ? `Connected, ${device.state}` : 'Connected'];
}

function nameOf({ path, title }: Reading, device: string): string {
  const owner = path.split('.')[0];
  if (owner !== device) return `${owner} ${title.toLowerCase()}`;
  return title === device ? path.slice(owner.length + 1) : title.replace(`${device} `, '');
}

export function DeviceTable(): ReactNode {
  const { devices, atMs } = useControl((snapshot) => snapshot);
  const columns: Column<DeviceStatus>[] = [
    {
      title: 'Device',
      isText: true,
      width: '7.5rem',
      cell: ({ name, kind, identity }) => <span title={identity ?? kind}>{name}</span>,
    },
    {
      title: 'State',
      isText: true,
      width: '12rem',
      cell: (device) => {
        const [tone, text] = stateOf(device, atMs);
        const { ramp, linkError } = device;
        return (
          <div className="toned" data-tone={tone} title={linkError ?? undefined}>
            {text}
            {ramp && <Meter fraction={(ramp.atV - ramp.fromV) / (ramp.toV - ramp.fromV)} />}
          </div>
        );
      },
    },
    {
      title: 'Read-backs',
      isText: true,
      cell: (device) => (
        <dl className="read-backs" data-stale={isStale(device, atMs)}>
          {device.readings.map((reading) => (
            <div key={reading.path}>
              <dt>{nameOf(reading, device.name)}</dt>
              <dd>{formatQuantity(reading.value, reading.unit.replace('degC', '°C'))}</dd>
            </div>
          ))}
        </dl>
      ),
    },
  ];
  return (
    <Panel
      title="Devices"
      remark={devices.length === 0 ? 'None is connected yet. Configure connects them.' : undefined}
    >
      {devices.length > 0 && <DataTable columns={columns} rows={devices} />}
    </Panel>
  );
}
