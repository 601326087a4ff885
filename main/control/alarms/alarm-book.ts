import { type AlarmRecord, needsAttention } from '../../../common/alarms/alarms.js';
import type { AlarmCondition } from '../../../common/devices/devices.js';
import { sentences } from '../../../common/text/errors.js';
import type { AlarmStore } from '../../campaign/store/alarm-store.js';
import type { LogStore } from '../../campaign/store/log-store.js';
import { Refusal } from '../refusal.js';

/** What identifies an alarm. */
export const keyOf = ({ code, subject = '' }: AlarmCondition): string => `${code}/${subject}`;

/** The wall clock has been set if it parts from the steady one by more than this between two updates. */
const CLOCK_STEP_MS = 1000;

/** Turns the conditions that hold into alarms with a beginning, an end and an acknowledgement. */
export class AlarmBook {
  /** The latest occurrence of each condition, so that one that flaps is still a single line. */
  private readonly latest = new Map<string, AlarmRecord>();
  /** Earlier occurrences that nobody has acknowledged, oldest first. The latest one's line stands for them too. */
  private readonly superseded = new Map<string, AlarmRecord[]>();
  /** The conditions of the last update. */
  private held = new Map<string, AlarmCondition>();
  private lastId: number;
  private clockOffsetMs: number | undefined;

  constructor(
    private readonly store: AlarmStore,
    private readonly log: LogStore,
    nowMs: number,
  ) {
    this.lastId = store.lastId();
    const unfinished = store.unfinished(nowMs);
    if (unfinished.length === 0) return;
    // The finished ones among them tell which were superseded by an occurrence that has been acknowledged.
    const sinceOldest = store.during(0, Number.MAX_SAFE_INTEGER, this.lastId - unfinished[0].id + 1);
    for (const alarm of sinceOldest.reverse()) {
      this.supersede(keyOf(alarm), alarm.sinceMs);
      this.latest.set(keyOf(alarm), alarm);
      if (alarm.acknowledged) this.acknowledgeSuperseded(alarm, alarm.acknowledged);
    }
  }

  /** `conditions` are all that hold now; an alarm whose condition is not among them clears. */
  update(conditions: AlarmCondition[], run: number | null, nowMs: number, steadyMs = nowMs): void {
    this.followClock(nowMs, steadyMs);
    const holding = new Map(conditions.map((condition) => [keyOf(condition), condition]));
    for (const [key, alarm] of this.latest) {
      const goesOn = holding.has(key) && holding.get(key)?.occurrence === this.held.get(key)?.occurrence;
      if (goesOn || alarm.clearedAtMs !== null) continue;
      this.change(alarm, { clearedAtMs: Math.max(nowMs, alarm.sinceMs) });
      this.log.add('info', 'alarm', `Cleared: ${alarm.what}`, run, nowMs);
    }
    this.held = holding;
    for (const [key, { code, subject, severity, ...texts }] of holding) {
      const [what, remedy] = [sentences(texts.what), sentences(texts.remedy)];
      const earlier = this.latest.get(key);
      if (earlier?.clearedAtMs === null && (earlier.severity === severity || severity === 'warning')) {
        // The text may carry a changing number; it is stored when the alarm next changes.
        this.latest.set(key, { ...earlier, what, remedy });
        continue;
      }
      // A warning that turns into an error is a new alarm, and needs a new acknowledgement.
      this.supersede(key, nowMs);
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

  /** Also acknowledges the earlier occurrences of its condition, but no later one. */
  acknowledge(id: number, by: string, nowMs: number): void {
    const alarm = this.occurrence(id);
    if (!alarm || alarm.acknowledged) return;
    const acknowledged = { by, atMs: Math.max(nowMs, alarm.sinceMs) };
    this.acknowledgeSuperseded(alarm, acknowledged);
    if (alarm === this.latest.get(keyOf(alarm))) this.change(alarm, { acknowledged });
    this.log.add('info', by, `Acknowledged: ${alarm.what}`, alarm.run, nowMs);
  }

  /** A duration of zero takes it off the shelf. */
  shelve(id: number, by: string, durationMs: number, nowMs: number): void {
    const occurrence = this.occurrence(id);
    const alarm = occurrence && this.latest.get(keyOf(occurrence));
    if (!alarm) throw new Refusal('not-found', `Alarm ${id} is no longer current. Look at the list again.`);
    this.change(alarm, { shelvedUntilMs: durationMs > 0 ? nowMs + durationMs : null });
    const action = durationMs > 0 ? `Shelved for ${Math.ceil(durationMs / 60_000)} min` : 'Taken off the shelf';
    this.log.add('info', by, `${action}: ${alarm.what}`, alarm.run, nowMs);
  }

  /** Undefined for one that is over and acknowledged, and has been let go. */
  private occurrence(id: number): AlarmRecord | undefined {
    if (id < 1 || id > this.lastId) throw new Refusal('not-found', `There is no alarm ${id}. Look at the list again.`);
    return [...this.latest.values(), ...this.superseded.values()].flat().find((alarm) => alarm.id === id);
  }

  /** Ends a condition's latest occurrence, to make room for a new one. */
  private supersede(key: string, atMs: number): void {
    let earlier = this.latest.get(key);
    if (earlier?.clearedAtMs === null) earlier = this.change(earlier, { clearedAtMs: Math.max(atMs, earlier.sinceMs) });
    if (!earlier || earlier.acknowledged) return;
    if (!this.superseded.get(key)?.push(earlier)) this.superseded.set(key, [earlier]);
  }

  private acknowledgeSuperseded(upTo: AlarmRecord, acknowledged: AlarmRecord['acknowledged']): void {
    const waiting = this.superseded.get(keyOf(upTo)) ?? [];
    const count = waiting.findLastIndex(({ id }) => id <= upTo.id) + 1;
    for (const alarm of waiting.splice(0, count)) this.store.save({ ...alarm, acknowledged });
  }

  /** A shelf lasts as long as was asked for, also if the computer's clock is set meanwhile. */
  private followClock(nowMs: number, steadyMs: number): void {
    const stepMs = Math.round(nowMs - steadyMs - (this.clockOffsetMs ?? nowMs - steadyMs));
    this.clockOffsetMs = nowMs - steadyMs;
    if (Math.abs(stepMs) < CLOCK_STEP_MS) return;
    for (const alarm of this.latest.values()) {
      if (alarm.shelvedUntilMs !== null) this.change(alarm, { shelvedUntilMs: alarm.shelvedUntilMs + stepMs });
    }
  }

  private change(alarm: AlarmRecord, changes: Partial<AlarmRecord>): AlarmRecord {
    const changed = { ...alarm, ...changes };
    this.latest.set(keyOf(changed), changed);
    this.store.save(changed);
    return changed;
  }
}
