import type { AlarmCondition } from '../../../common/devices/devices.js';
import { HOLD_MS } from './data-rules.js';

/** A condition, with the planes and sources that it affects if those are not just its subject. */
export interface Finding extends AlarmCondition {
  affects?: string[];
}

export const affected = ({ affects, subject }: Finding): string[] => affects ?? (subject ? [subject] : []);

const NO_POWER = ['link-unlocked', 'link-errors', 'settings-lost', 'settings-restored', 'silent-plane', 'no-tracks'];
const NO_DATA = ['silent-plane', 'silent-source', 'no-tracks', 'packet-loss', 'deadline-misses', 'monitoring-loss'];

/** What follows from a fault, in what it affects and in the run as a whole. */
const CONSEQUENCES: Record<string, string[] | undefined> = {
  'lv-trip': NO_POWER,
  'hv-trip': ['silent-plane', 'no-tracks'],
  'link-lost': [...NO_DATA, 'efficiency-drop'],
  'readout-stopped': [...NO_DATA, 'settings-restored'],
  'link-unlocked': ['settings-lost', 'silent-plane', 'no-tracks'],
  'settings-lost': ['silent-plane', 'no-tracks'],
  'sequence-fault': ['packet-loss', 'duplicate-packets'],
  'reconstruction-dead': ['monitoring-loss'],
  'silent-plane': ['no-tracks'],
  'efficiency-drop': ['no-tracks'],
  'alignment-drift': ['no-tracks'],
};

/** How long a consequence can outlast its cause. Those that are about an event hold for a while after it. */
const LINGERING_MS: Record<string, number | undefined> = { 'settings-restored': 65_000, 'silent-plane': 1000 };
const USUAL_LINGERING_MS = HOLD_MS + 2000;

/** The readout may notice that a chip has no power before its supply is next polled, so these wait for that. */
const WAITING = { codes: ['link-unlocked', 'link-errors', 'settings-lost'], forMs: 1500 };

const keyOf = ({ code, subject = '' }: AlarmCondition): string => `${code}/${subject}`;

function explains(cause: Finding, { code, ...finding }: Finding): boolean {
  if (!CONSEQUENCES[cause.code]?.includes(code)) return false;
  // A supply or gauge that is out of reach affects no data.
  if (cause.affects?.length === 0) return false;
  return affected({ code, ...finding }).every((name) => affected(cause).includes(name));
}

/** One alarm for one fault: leaves out what another condition explains. */
export class Causes {
  private readonly causes = new Map<string, { cause: Finding; lastHeldMs: number }>();
  private firstSeenMs = new Map<string, number>();
  private raised = new Set<string>();

  /** What is over explains nothing in the next run. */
  beginRun(): void {
    this.causes.clear();
  }

  /** An alarm that was raised before its possible cause is a fault of its own, and stays. */
  sift(findings: Finding[], nowMs: number): Finding[] {
    for (const cause of findings)
      if (CONSEQUENCES[cause.code]) this.causes.set(keyOf(cause), { cause, lastHeldMs: nowMs });
    this.firstSeenMs = new Map(findings.map(keyOf).map((key) => [key, this.firstSeenMs.get(key) ?? nowMs]));
    const kept = findings.filter((finding) => {
      const key = keyOf(finding);
      if (this.raised.has(key)) return true;
      if (WAITING.codes.includes(finding.code) && nowMs - this.firstSeenMs.get(key)! < WAITING.forMs) return false;
      const sinceMs = nowMs - (LINGERING_MS[finding.code] ?? USUAL_LINGERING_MS);
      return ![...this.causes.values()].some(
        ({ cause, lastHeldMs }) => lastHeldMs >= sinceMs && explains(cause, finding),
      );
    });
    this.raised = new Set(kept.map(keyOf));
    return kept;
  }
}
