import { affected, type Consequences, type Finding, NO_DATA_CAUSES } from '../../pipelines/watch/finding.js';
import { keyOf } from './alarm-book.js';
import { HOLD_MS } from './data-rules.js';

/** The readout may notice that a chip has no power before its supply is next polled. */
const SUPPLY_POLL_MS = 1500;

/** Of the devices' and the data path's alarms. A pipeline adds those of its own. */
const CONSEQUENCES: Consequences = {
  'link-unlocked': { causes: ['lv-trip'], waitsMs: SUPPLY_POLL_MS },
  'link-errors': { causes: ['lv-trip'], waitsMs: SUPPLY_POLL_MS },
  'settings-lost': { causes: ['lv-trip', 'link-unlocked'], waitsMs: SUPPLY_POLL_MS },
  'settings-restored': { causes: ['lv-trip', 'readout-stopped'], lingersMs: 65_000 },
  'silent-source': { causes: NO_DATA_CAUSES },
  'deadline-misses': { causes: NO_DATA_CAUSES },
  'packet-loss': { causes: [...NO_DATA_CAUSES, 'sequence-fault'] },
  'duplicate-packets': { causes: ['sequence-fault'] },
  'monitoring-loss': { causes: [...NO_DATA_CAUSES, 'reconstruction-dead'] },
};

/** An alarm about an event holds for a while after it. */
const USUAL_LINGERING_MS = HOLD_MS + 2000;

function covers(cause: Finding, finding: Finding): boolean {
  // A supply or gauge that is out of reach affects no data.
  if (cause.affects?.length === 0) return false;
  return affected(finding).every((name) => affected(cause).includes(name));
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
  sift(findings: Finding[], nowMs: number, ofPipeline?: Consequences): Finding[] {
    const consequences = { ...CONSEQUENCES, ...ofPipeline };
    for (const cause of findings) this.causes.set(keyOf(cause), { cause, lastHeldMs: nowMs });
    this.firstSeenMs = new Map(findings.map(keyOf).map((key) => [key, this.firstSeenMs.get(key) ?? nowMs]));
    const kept = findings.filter((finding) => {
      const key = keyOf(finding);
      if (this.raised.has(key)) return true;
      const { causes = [], waitsMs = 0, lingersMs = USUAL_LINGERING_MS } = consequences[finding.code] ?? {};
      if (waitsMs > 0 && nowMs - this.firstSeenMs.get(key)! < waitsMs) return false;
      return ![...this.causes.values()].some(
        ({ cause, lastHeldMs }) =>
          causes.includes(cause.code) && lastHeldMs >= nowMs - lingersMs && covers(cause, finding),
      );
    });
    this.raised = new Set(kept.map(keyOf));
    return kept;
  }
}
