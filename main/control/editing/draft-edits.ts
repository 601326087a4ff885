import type { DraftEdit } from '../../../common/setup/editing.js';
import { InputError } from '../../../common/text/errors.js';
import type { Setup } from '../../../common/setup/setup.js';
import { formatQuantity } from '../../../common/parameters/units.js';
import { choicesOf, type Field, fieldsOf, isRequired, rangeOf, typeOf } from '../../formats/toml/fields.js';
import { tomlValueOf } from '../../setup/parameters.js';
import { type KeyPath, NAMED_SECTIONS, suggestion } from '../../formats/toml/problems.js';
import { isTable, startsWith, TomlDocument } from '../../formats/toml/toml-document.js';
import { dottedKey, editToml, tomlValue } from '../../formats/toml/toml-edit.js';
import { addableTo, parametersOfDraft, valueAt } from './draft-form.js';

const NEW_PLANE_GAP_MM = 50;

const isComment = (line: string | undefined): boolean => line?.trimStart().startsWith('#') ?? false;

/** The lines of each `[header]` under `keys`, from 0 and without the end, with the comments that touch them. */
function spansOf({ nodes, text }: TomlDocument, keys: KeyPath): [number, number][] {
  const lines = text.split('\n');
  return nodes.flatMap(({ keys: own, node }): [number, number][] => {
    if (node.type !== 'TOMLTable' || !startsWith(own, keys)) return [];
    let [from, to] = [node.loc.start.line - 1, node.loc.end.line];
    while (isComment(lines[from - 1])) from--;
    const bodyEnd = to;
    while (isComment(lines[to])) to++;
    // Comments that run into the next header are about that one.
    return [[from, lines[to]?.trim() ? bodyEnd : to]];
  });
}

/** Comments above a table may be about its neighbours too, so they stay. */
function withoutTable(document: TomlDocument, keys: KeyPath): string {
  const lines = document.text.split('\n');
  for (const [start, to] of spansOf(document, keys).reverse()) {
    let from = start;
    while (isComment(lines[from])) from++;
    const takesBlank = lines[to]?.trim() === '' && to < lines.length - 1;
    lines.splice(from, to - from + Number(takesBlank));
  }
  const text = lines.join('\n');
  const pairs = new TomlDocument(text).nodes.filter(
    ({ keys: own, node }) => node.type === 'TOMLKeyValue' && startsWith(own, keys),
  );
  const removals = pairs.map((pair) => ({ keys: pair.keys, value: undefined }));
  return editToml(text, removals);
}

/** A first value for a key that has no default. */
function starterOf({ name, schema, meta: { unit } }: Field, known: Setup): unknown {
  const nextZMm = Math.max(-NEW_PLANE_GAP_MM, ...known.planes.map(({ geometry }) => geometry.positionMm[2]));
  if (name === 'position') return [0, 0, nextZMm + NEW_PLANE_GAP_MM].map((mm) => formatQuantity(mm, 'mm'));
  const type = typeOf(schema);
  if (type === 'choice') return choicesOf(schema)?.[0];
  if (type === 'boolean') return false;
  if (type !== 'number' && type !== 'integer') return type === 'text' ? '' : [];
  const { min = 0, max = 0 } = rangeOf(schema);
  const value = min > 0 ? min : Math.min(0, max);
  return unit ? formatQuantity(value, unit) : value;
}

function checkName({ root }: TomlDocument, name: string): void {
  if (!/^[a-z][\w-]{0,39}$/i.test(name)) {
    throw new InputError('name', `"${name}" cannot be a name`, 'Use letters, digits, _ and -, starting with a letter');
  }
  const taken = NAMED_SECTIONS.flatMap((section) => (isTable(root[section]) ? Object.keys(root[section]) : []));
  if (taken.some((other) => other.toLowerCase() === name.toLowerCase())) {
    throw new InputError('name', `"${name}" is taken`, 'Choose another');
  }
}

function withTable(document: TomlDocument, id: string, name: string, known: Setup): string {
  const templates = addableTo(document);
  const template = templates.find((candidate) => candidate.id === id);
  const ids = templates.map((candidate) => candidate.id);
  if (!template) throw new InputError(id, 'no such table can be added', suggestion(id, ids));
  const { section, needsName, variantKey, variant, schema } = template;
  if (needsName) checkName(document, name);
  const keys = needsName ? [section, name] : [section];
  const pairs = fieldsOf(schema)
    .filter(isRequired)
    .map((field) => [field.name, field.name === variantKey ? variant : starterOf(field, known)] as const);
  const isInline = document.nodes.some(({ keys: own, node }) => node.type === 'TOMLKeyValue' && own.join() === section);
  if (isInline) return editToml(document.text, [{ keys, value: Object.fromEntries(pairs) }]);
  const block = [`[${dottedKey(keys)}]`, ...pairs.map(([key, value]) => `${key} = ${tomlValue(value)}`)];
  const lines = document.text.trimEnd().split('\n');
  lines.splice(spansOf(document, [section]).at(-1)?.[1] ?? lines.length, 0, '', ...block);
  return `${lines.join('\n')}\n`;
}

/** The text after one edit of a form. It may be invalid; the rest of it, comments included, stays as it was. */
export function editedText(document: TomlDocument, edit: DraftEdit, known: Setup): string {
  if (edit.kind === 'add') return withTable(document, edit.template, edit.name.trim(), known);
  const place = edit.keys.join('.');
  if (edit.kind === 'remove') {
    if (isTable(valueAt(document.root, edit.keys))) return withoutTable(document, edit.keys);
    throw new InputError(place, 'the draft has no such table', 'Check its name');
  }
  const parameter = parametersOfDraft(document, known).find(({ keys }) => keys.join('.') === place);
  if (!parameter) throw new InputError(place, 'the draft has no such parameter', 'Check its name');
  const { schema, meta } = parameter.field;
  const text = edit.value.trim();
  const value = text === '' ? undefined : tomlValueOf(text, schema, meta.unit);
  return editToml(document.text, [{ keys: edit.keys, value }]);
}
