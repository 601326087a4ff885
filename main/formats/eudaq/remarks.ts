import { quoted } from '../input-file.js';

/** Corrupt data can invent any number of names. */
const MAX_REMARKS = 32;

/** Something that the decoding passed over, and how often. */
export interface Remark {
  kind: 'unknown' | 'undecodable' | 'no-plane' | 'shared-plane' | 'passed-over';
  /** An event's description, a sensor's or a plane's name, or what was passed over. */
  subject: string;
  count: number;
  /** Where and why, of the first. */
  detail: string;
  /** The events are those of a user's script. */
  isOfScript?: boolean;
}

export class Remarks {
  readonly all: Remark[] = [];

  /** The one to count on. */
  of(kind: Remark['kind'], subject: string): Remark {
    const { all } = this;
    for (const remark of all) if (remark.kind === kind && remark.subject === subject) return remark;
    if (all.length >= MAX_REMARKS && subject !== 'others') return this.of(kind, 'others');
    return all[all.push({ kind, subject, count: 0, detail: '' }) - 1];
  }

  merge(later: readonly Remark[]): void {
    for (const { kind, subject, count, detail, isOfScript } of later) {
      const remark = this.of(kind, subject);
      remark.count += count;
      remark.detail ||= detail;
      if (isOfScript) remark.isOfScript = true;
    }
  }

  /** In an order that does not depend on how a file was shared out. */
  notes(): string[] {
    const keyOf = ({ kind, subject }: Remark): string => `${kind} ${subject}`;
    const sorted = this.all.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    return sorted.map((remark) => describeRemark(remark).join(' '));
  }
}

export function describeRemark({ kind, subject, count, detail, isOfScript }: Remark): [what: string, remedy: string] {
  if (kind === 'passed-over') return [`${subject}.`, `This was passed over, ${count} times in all.`];
  const name = quoted(subject);
  if (kind === 'unknown') return [`${count} events of the kind ${name} have no decoder.`, 'Add one to use their hits.'];
  if (kind === 'shared-plane') {
    return [
      `The hits of ${detail} all go to the plane ${name}.`,
      'If these are different sensors, give each a plane, and each producer its own EUDAQ_ID.',
    ];
  }
  if (kind === 'no-plane') {
    return [`${count} hits of the sensor ${name} belong to no plane.`, 'Give a plane that name to use them.'];
  }
  return [
    `${count} events of the kind ${name} cannot be decoded; the first at ${detail}.`,
    `Their hits are left out. Check ${isOfScript ? 'the decoder script' : "the sensors' readout and the planes' matrices"}.`,
  ];
}
