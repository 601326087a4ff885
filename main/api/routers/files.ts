import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../../../common/text/errors.js';
import { procedure, router } from '../trpc.js';

const MAX_ENTRIES = 500;

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** For a browser, whose own dialog cannot tell paths. */
export const filesRouter = router({
  /** A folder of the engine's machine; by default the campaign's. Folders come first, and hidden names not at all. */
  list: procedure
    .input(z.strictObject({ folder: z.string().default(''), filter: z.string().default('') }).prefault({}))
    .query(async ({ ctx: { engine }, input }) => {
      const folder = resolve(engine.folder.root, input.folder.trim().replace(/^~(?=$|[/\\])/, homedir));
      const all = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
        throw new InputError(folder, `cannot be listed (${messageOf(error)})`, 'Check the path');
      });
      const matching = all
        .filter(({ name }) => !name.startsWith('.') && name.toLowerCase().includes(input.filter.toLowerCase()))
        .sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()) || byName(a.name, b.name));
      const entries = await Promise.all(
        matching.slice(0, MAX_ENTRIES).map(async ({ name }) => {
          const path = join(folder, name);
          const found = await stat(path).catch(() => undefined);
          return { name, path, isFolder: found?.isDirectory() ?? false, sizeB: found?.size ?? null };
        }),
      );
      return { folder, parent: dirname(folder), entries, leftOut: matching.length - entries.length };
    }),
});
