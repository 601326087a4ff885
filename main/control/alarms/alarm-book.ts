import { type AlarmRecord, needsAttention } from '../../../common/alarms.js';
import type { Condition } from '../../../common/devices.js';
import { sentences } from '../../../common/errors.js';
import type { AlarmStore } from '../../store/alarm-store.js';
import type { LogStore } from '../../store/log-store.js';
import { Refusal } from '../refusal.js';

const keyOf = ({ code, subject = '' }: Condition): string => `${code}/${subject}`;

/** Turns the conditions that hold into alarms with a beginning, an end and an acknowledgement. */
export class AlarmBook {
  /** The latest occurrence of each condition, so that one that flaps is still a single line. */
  private readonly latest = new Map<string, AlarmRecord>();
  private lastId: number;

  constructor(
    private readonly store: AlarmStore,
    private readonly log: LogStore,
    nowMs: number,
  ) {
    this.lastId = store.lastId();
    for (const alarm of store.unfinished(nowMs)) this.latest.set(keyOf(alarm), alarm);
  }

  /** `conditions` are all that hold now; an alarm whose condition is not among them clears. */
  update(conditions: Condition[], run: number | null, nowMs: number): void {
    const holding = new Map(conditions.map((condition) => [keyOf(condition), condition]));
    for (const [key, alarm] of this.latest) {
      if (holding.has(key) || alarm.clearedAtMs !== null) continue;
      this.change(alarm, { clearedAtMs: nowMs });
      this.log.add('info', 'alarm', `Cleared: ${alarm.what}`, run, nowMs);
    }
    for (const [key, { code, subject, severity, ...texts }] of holding) {
      const [what, remedy] = [sentences(texts.what), sentences(texts.remedy)];
      const earlier = this.latest.get(key);
      if (earlier?.clearedAtMs === null && (earlier.severity === severity || severity === 'warning')) {
        // The text may carry a changing number; it is stored when the alarm next changes.
        this.latest.set(key, { ...earlier, what, remedy });
        continue;
      }
      // A warning that turns into an error is a new alarm, and needs a new acknowledgement.
      if (earlier?.clearedAtMs === null) this.change(earlier, { clearedAtMs: nowMs });
      const isStillShelved = earlier?.severity === severity && (earlier.shelvedUntilMs ?? 0) > nowMs;
      const handling = { acknowledged: null, shelvedUntilMs: isStillShelved ? earlier.shelvedUntilMs : null };
      const times = { sinceMs: nowMs, clearedAtMs: null };
      this.change({ id: ++this.lastId, code, subject, severity, what, remedy, run, ...times, ...handling }, {});
      this.log.add(severity, 'alarm', what, run, nowMs);
    }
  }

  /** Those that hold or await acknowledgement, the most urgent first. */
  current(nowMs: number): AlarmRecord[] {
    const urgency = (alarm: AlarmRecord): number =>
      4 * Number(needsAttention(alarm, nowMs)) +
      2 * Number(alarm.clearedAtMs === null) +
      Number(alarm.severity === 'error');
    return [...this.latest.values()]
      .filter((alarm) => alarm.clearedAtMs === null || alarm.acknowledged === null)
      .sort((a, b) => urgency(b) - urgency(a) || b.id - a.id);
  }

  acknowledge(id: number, by: string, nowMs: number): void {
    const alarm = this.find(id);
    if (alarm.acknowledged) return;
    this.change(alarm, { acknowledged: { by, atMs: nowMs } });
    this.log.add('info', by, `Acknowledged: ${alarm.what}`, alarm.run, nowMs);
  }

  /** A duration of zero takes it off the shelf. */
  shelve(id: number, by: string, durationMs: number, nowMs: number): void {
    const alarm = this.find(id);
    this.change(alarm, { shelvedUntilMs: durationMs > 0 ? nowMs + durationMs : null });
    const action = durationMs > 0 ? `Shelved for ${Math.ceil(durationMs / 60_000)} min` : 'Taken off the shelf';
    this.log.add('info', by, `${action}: ${alarm.what}`, alarm.run, nowMs);
  }

  private find(id: number): AlarmRecord {
    const alarm = [...this.latest.values()].find((candidate) => candidate.id === id);
    if (!alarm) throw new Refusal('not-found', `Alarm ${id} is no longer current. Look at the list again.`);
    return alarm;
  }

  private change(alarm: AlarmRecord, changes: Partial<AlarmRecord>): void {
    const changed = { ...alarm, ...changes };
    this.latest.set(keyOf(changed), changed);
    this.store.save(changed);
  }
}
