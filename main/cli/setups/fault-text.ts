import { z } from 'zod';
import { InputError } from '../../../common/text/errors.js';
import { FAULT_TEXTS, type FaultKind, faultSchema } from '../../../common/setup/simulation.js';
import { parseQuantity } from '../../../common/parameters/units.js';
import { requireKnown } from '../../simulation/emulators/active-faults.js';

interface FaultField {
  key: string;
  /** As it is typed: without its unit, in snake_case. */
  name: string;
  type: string;
  unit?: string;
}

function fieldsOf(kind: string): FaultField[] {
  const schema = faultSchema.options.filter((option) => option.shape.kind.value === kind)[0];
  const properties = z.toJSONSchema(schema).properties as Record<string, { type: string; unit?: string }>;
  return Object.entries(properties)
    .filter(([key]) => key !== 'kind')
    .map(([key, { type, unit }]) => {
      const bare = key.slice(0, key.length - (unit?.length ?? 0));
      return { key, type, unit, name: bare.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`) };
    });
}

function valueOf({ type, unit }: FaultField, text: string, place: string): unknown {
  if (type === 'string') return text;
  if (unit) return parseQuantity(text, unit, place);
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  if (type !== 'boolean' && Number.isFinite(Number(text))) return Number(text);
  throw new InputError(place, `cannot read "${text}"`, type === 'boolean' ? 'Write true or false' : 'Write a number');
}

/** Reads `hot-pixel plane=dut rate=2kHz`. Whether it is complete and in range is for the emulators to say. */
export function readFaultText(text: string): { kind: FaultKind } {
  const [kind, ...settings] = text.trim().split(/[\s,]+/);
  requireKnown('fault', 'fault', kind, Object.keys(FAULT_TEXTS));
  const fields = new Map(fieldsOf(kind).map((field) => [field.name, field]));
  const entries = settings.map((setting): [string, unknown] => {
    const [, name, value] = /^([^=]+)=(.+)$/.exec(setting) ?? [];
    if (!name) throw new InputError(kind, `cannot read "${setting}"`, 'Write each setting as name=value');
    requireKnown(kind, 'setting', name, [...fields.keys()]);
    const field = fields.get(name) as FaultField;
    return [field.key, valueOf(field, value, `${kind} ${name}`)];
  });
  return { ...Object.fromEntries(entries), kind: kind as FaultKind };
}

/** One row for each fault: its name, its settings, and what it does. */
export function faultHelpRows(): string[][] {
  return Object.entries(FAULT_TEXTS).map(([kind, { help }]) => [
    kind,
    fieldsOf(kind)
      .map(({ name }) => name)
      .join(' '),
    help,
  ]);
}
