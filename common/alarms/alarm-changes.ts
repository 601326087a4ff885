import { type AlarmRecord, needsAttention } from './alarms.js';

export interface AlarmChange {
  event: 'raised' | 'cleared';
  alarm: AlarmRecord;
}

/** Finds what is news in successive lists of alarms. It is silent on those that are shelved or acknowledged already. */
export class AlarmChanges {
  private readonly announced = new Map<number, AlarmRecord>();

  next(alarms: readonly AlarmRecord[], nowMs: number): AlarmChange[] {
    const changes: AlarmChange[] = [];
    const holding = alarms.filter(({ clearedAtMs }) => clearedAtMs === null);
    for (const [id, alarm] of this.announced) {
      if (holding.some((other) => other.id === id)) continue;
      this.announced.delete(id);
      // A warning that has turned into an error is not over.
      if (holding.some(({ code, subject }) => code === alarm.code && subject === alarm.subject)) continue;
      changes.push({ event: 'cleared', alarm: { ...alarm, clearedAtMs: nowMs } });
    }
    for (const alarm of holding) {
      if (this.announced.has(alarm.id) || !needsAttention(alarm, nowMs)) continue;
      this.announced.set(alarm.id, alarm);
      changes.push({ event: 'raised', alarm });
    }
    return changes;
  }
}
