import { Menu } from '@mantine/core';
import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { type AlarmRecord, needsAttention } from '../../common/alarms/alarms.js';
import { ActionButton } from '../components/action-button.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { operator } from '../engine/operator.js';
import { capitalised, formatDateTime, formatSpan } from '../format.js';
import { useAcknowledge } from './use-acknowledge.js';
import './alarms.css';

const SHELF_TIMES_S = [600, 3600, 8 * 3600];

const clockOf = (atMs: number): string => formatDateTime(atMs).slice(11);

function Alarm({ alarm, nowMs }: { alarm: AlarmRecord; nowMs: number }): ReactNode {
  const { id, severity, what, remedy, sinceMs, clearedAtMs, acknowledged, shelvedUntilMs, run } = alarm;
  const acknowledge = useAcknowledge();
  const shelve = useAction('Shelve', (durationS: number) =>
    api.alarms.shelve.mutate({ id, durationS, by: operator.state.name }),
  );
  const isShelved = (shelvedUntilMs ?? 0) > nowMs;
  const facts = [
    `Since ${formatDateTime(sinceMs)}${run === null ? '' : `, in run ${run}`}`,
    clearedAtMs === null ? `for ${formatSpan(Math.max(0, nowMs - sinceMs) / 1000)}` : `over at ${clockOf(clearedAtMs)}`,
    acknowledged && `acknowledged by ${acknowledged.by}`,
    isShelved && `shelved until ${clockOf(shelvedUntilMs!)}`,
  ];
  return (
    <li className="alarm" data-tone={severity} data-urgent={needsAttention(alarm, nowMs) && clearedAtMs === null}>
      <b>{clearedAtMs === null ? capitalised(severity) : 'Ended'}</b>
      <div>
        <h3>{what}</h3>
        <p>{remedy}</p>
        <p className="remark">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <ActionButton size="xs" disabled={acknowledged !== null} onClick={() => acknowledge.run([id])}>
        Acknowledge
      </ActionButton>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionButton size="xs" variant="default" rightSection={<ChevronDown size="0.9rem" />}>
            Shelve
          </ActionButton>
        </Menu.Target>
        <Menu.Dropdown>
          {SHELF_TIMES_S.map((durationS) => (
            <Menu.Item key={durationS} onClick={() => shelve.run(durationS)}>
              For {formatSpan(durationS)}
            </Menu.Item>
          ))}
          {isShelved && <Menu.Item onClick={() => shelve.run(0)}>Take off the shelf</Menu.Item>}
        </Menu.Dropdown>
      </Menu>
    </li>
  );
}

/** The alarms that hold or await acknowledgement, the most urgent first. */
export function AlarmList(): ReactNode {
  const { alarms, atMs } = useControl((snapshot) => snapshot);
  if (alarms.length === 0) return <p className="remark">No alarms.</p>;
  return (
    <ul className="alarm-list" aria-label="Present alarms">
      {alarms.map((alarm) => (
        <Alarm key={`${alarm.code}/${alarm.subject}`} alarm={alarm} nowMs={atMs} />
      ))}
    </ul>
  );
}
