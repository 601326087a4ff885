import { clopperPearson } from './clopper-pearson.js';

export interface MatchCounts {
  total: number;
  matched: number;
  /** Of `total`, the tracks that also match in an off-time window. */
  accidental: number;
}

export interface Estimate {
  value: number;
  interval: [number, number];
}

/**
 * A track stays unmatched only if the sensor misses it and no noise stands in, so the inefficiency is the share without
 * a match divided by the share without an off-time match. The two Clopper-Pearson intervals are combined on the
 * logarithm (Zou and Donner, "Construction of confidence limits about effect measures"). Null without information.
 */
export function correctedEfficiency({ total, matched, accidental }: MatchCounts, confidence = 0.6827): Estimate | null {
  const [missed, quiet] = [Math.max(0, total - matched), total - accidental];
  if (quiet <= 0) return null;
  const [missedLow, missedHigh] = clopperPearson(missed, total, confidence)!.map((share) => share * total);
  const [quietLow, quietHigh] = clopperPearson(quiet, total, confidence)!.map((share) => share * total);
  const efficiencyOf = (inefficiency: number): number => Math.max(0, 1 - inefficiency);
  if (missed === 0) return { value: 1, interval: [efficiencyOf(missedHigh / quietLow), 1] };
  const up = Math.hypot(Math.log(missedHigh / missed), Math.log(quiet / quietLow));
  const down = Math.hypot(Math.log(missed / missedLow), Math.log(quietHigh / quiet));
  const inefficiency = missed / quiet;
  // A sensor that gives nothing can fluctuate below zero; its interval must still reach above it.
  const high = efficiencyOf(Math.min(1, inefficiency) * Math.exp(-down));
  return { value: efficiencyOf(inefficiency), interval: [efficiencyOf(inefficiency * Math.exp(up)), high] };
}
