import { InputError } from '../../../common/text/errors.js';
import type { PlaneSetup } from '../../../common/setup/setup.js';
import { type ActiveFault, FAULT_TEXTS, type Fault, faultSchema } from '../../../common/setup/simulation.js';
import { closestWord } from '../../../common/text/suggest.js';

/** What faults can be about. */
export interface FaultSubjects {
  /** Those that the emulators can play. */
  kinds: readonly string[];
  planes: readonly PlaneSetup[];
  sources: readonly string[];
  devices: readonly string[];
  biasSupplies: readonly string[];
}

const SUBJECT_KEYS = ['plane', 'source', 'device', 'column', 'row'];

export function requireKnown(place: string, what: string, name: string, known: readonly string[]): void {
  if (known.includes(name)) return;
  const closest = closestWord(name, known);
  const choice = known.length > 0 ? `Use one of ${known.join(', ')}` : 'Leave it out';
  throw new InputError(
    place,
    `there is no ${what} "${name}"`,
    closest ? `Did you mean "${closest}"? ${choice}` : choice,
  );
}

/** Fills in the defaults, or says what is wrong. */
function parseFault(fault: { kind: string }): ActiveFault {
  requireKnown('fault', 'fault', fault.kind, Object.keys(FAULT_TEXTS));
  const parsed = faultSchema.safeParse(fault);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError([fault.kind, ...path].join(' '), message, 'See "beamdesk emulate --help" for its settings');
}

function subjectOf(fault: object, key: string): unknown {
  return (fault as Record<string, unknown>)[key];
}

/** The faults that hold now. */
export class ActiveFaults {
  active: readonly ActiveFault[] = [];

  constructor(private readonly subjects: FaultSubjects) {}

  add(asked: Fault): ActiveFault {
    const fault = parseFault(asked);
    requireKnown('fault', 'fault of these emulators named', fault.kind, this.subjects.kinds);
    this.checkNames(fault);
    if (fault.kind === 'hot-pixel') this.checkPixel(fault);
    const isSame = (other: ActiveFault): boolean =>
      other.kind === fault.kind && SUBJECT_KEYS.every((key) => subjectOf(other, key) === subjectOf(fault, key));
    // A power cycle is over at once.
    if (fault.kind !== 'power-cycle') this.active = [...this.active.filter((other) => !isSame(other)), fault];
    return fault;
  }

  remove(pattern?: Partial<Fault> & Pick<Fault, 'kind'>): void {
    if (pattern) this.checkNames(pattern);
    const isMeant = (fault: ActiveFault): boolean =>
      !pattern ||
      (fault.kind === pattern.kind &&
        SUBJECT_KEYS.every((key) => [undefined, subjectOf(fault, key)].includes(subjectOf(pattern, key))));
    this.active = this.active.filter((fault) => !isMeant(fault));
  }

  private checkNames(fault: Pick<Fault, 'kind'>): void {
    const { planes, sources, devices, biasSupplies } = this.subjects;
    const check = (key: string, what: string, known: readonly string[]): void => {
      const name = subjectOf(fault, key);
      if (typeof name === 'string') requireKnown(fault.kind, what, name, known);
    };
    const planeNames = planes.map(({ geometry }) => geometry.name);
    check('plane', 'plane', planeNames);
    check('source', 'source', sources);
    if (fault.kind === 'hv-trip') check('device', 'bias supply', biasSupplies);
    else check('device', 'device', devices);
  }

  private checkPixel({ kind, plane, column, row }: Extract<ActiveFault, { kind: 'hot-pixel' }>): void {
    for (const { name, columns, rows } of this.subjects.planes.map(({ geometry }) => geometry)) {
      if (name !== plane || (column < columns && row < rows)) continue;
      const remedy = `Give a column below ${columns} and a row below ${rows}`;
      throw new InputError(kind, `${plane} has no pixel at column ${column}, row ${row}`, remedy);
    }
  }
}
