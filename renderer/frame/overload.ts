import type { TriggerStatus } from '../../common/trigger.js';
import { formatCount, formatPercent } from '../format.js';

/** A few late events, as after a start, are no reason to wake anybody. */
const MAX_LATE_SHARE = 0.05;

type Load = Pick<TriggerStatus, 'accounts' | 'events' | 'deadlineMisses'>;

/** Words for a back end that has not kept up, which must not stand under "No alarms". */
export function overloadOf({ accounts, events, deadlineMisses }: Load): string | undefined {
  const lost = accounts.reduce((sum, { dropped }) => sum + (dropped['ring full'] ?? 0), 0);
  if (lost > 0) return `Too slow for the source: ${formatCount(lost)} packets were dropped. See Trigger.`;
  if (deadlineMisses <= MAX_LATE_SHARE * events) return undefined;
  return `${formatPercent(deadlineMisses / events)} of events missed the deadline, so plots lag. See Trigger.`;
}
