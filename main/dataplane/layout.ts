import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../runtime/paths.js';

export type Layout<Field extends string> = Readonly<Record<Field | 'size', number>>;

/** Numbers a record's words in order; `size` is their count. With `wgslConstants`, one layout serves both languages. */
export function record<const Field extends string>(...fields: Field[]): Layout<Field> {
  return sizedRecord(Object.fromEntries(fields.map((field) => [field, 1])) as Record<Field, number>);
}

/** Like `record`, for fields of several words. */
export function sizedRecord<Field extends string>(wordsPerField: Record<Field, number>): Layout<Field> {
  const offsets: Record<string, number> = {};
  let size = 0;
  for (const [field, words] of Object.entries<number>(wordsPerField)) {
    offsets[field] = size;
    size += words;
  }
  // Rebuilt in one go, the object has fixed fields that the compiler can fold into hot loops.
  return Object.freeze({ ...offsets, size }) as Layout<Field>;
}

/** `wgslConstants('FRAME', { firstHit: 0 })` gives `const FRAME_FIRST_HIT = 0u;`. */
export function wgslConstants(prefix: string, values: Readonly<Record<string, number>>): string {
  return Object.entries(values)
    .map(([name, value]) => {
      const words = name.replace(/([A-Z])/g, '_$1').replaceAll('-', '_');
      return `const ${prefix ? `${prefix}_` : ''}${words.toUpperCase()} = ${value}u;\n`;
    })
    .join('');
}

/** The named files under shaders/, joined. */
export function readShaders(...names: string[]): string {
  return names.map((name) => readFileSync(join(packageRoot, 'shaders', `${name}.wgsl`), 'utf8')).join('\n');
}
