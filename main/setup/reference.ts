import { allowedValues, isRequired } from '../formats/toml/fields.js';
import { formatParameter, type Parameter, parametersIn } from './parameters.js';
import type { TableDeclaration } from '../formats/toml/reading.js';
import { declarations } from './setup-tables.js';

const INTRODUCTION = `# Setup reference

Every key of a setup file; [setups.md](setups.md) explains the format. \`node scripts/setup-reference.js\` writes this page from the
declarations in the code.

A value whose range shows a unit is written in quotes, in any unit of that dimension. A **live** key can be changed during a run.
An **expert** key is one that a shift should leave alone.`;

function rowOf({ keys, field, info }: Parameter): string {
  const fallback = formatParameter({ value: info.default ?? null, unit: info.unit });
  const cells = [
    `\`${keys.join('.')}\``,
    info.description,
    allowedValues(field.schema, info.unit),
    isRequired(field) ? 'required' : info.default === undefined ? fallback : `\`${fallback || '""'}\``,
    [info.isLive && 'live', info.isExpert && 'expert'].filter(Boolean).join(', '),
  ];
  return `| ${cells.map((cell) => cell.replace(/[|*]/g, '\\$&')).join(' | ')} |`;
}

function sectionOf({ header, variant, schema }: TableDeclaration): string {
  const title = header.startsWith('[') ? `\`${header}\`` : `At ${header}`;
  return [
    `## ${title}${variant ? ` with \`${variant}\`` : ''}`,
    '',
    '| Key | Meaning | Values | Default | Marks |',
    '| --- | --- | --- | --- | --- |',
    ...parametersIn({ keys: [], schema, values: {} }).map(rowOf),
  ].join('\n');
}

/** The text of docs/setup-reference.md, before formatting. */
export function setupReference(): string {
  return `${[INTRODUCTION, ...declarations().map(sectionOf)].join('\n\n')}\n`;
}
