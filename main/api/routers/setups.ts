import { z } from 'zod';
import type { Setup } from '../../../common/setup/setup.js';
import type { Daq } from '../../control/daq.js';
import { Refusal } from '../../control/refusal.js';
import { withChanges } from '../../control/setup-control.js';
import { loadSetup, parseSetup, presetNames } from '../../setup/load-setup.js';
import { diffSetups } from '../../setup/parameters.js';
import type { StoredSetup } from '../../campaign/store/setup-store.js';
import { changesSchema, force } from '../inputs.js';
import { procedure, router } from '../trpc.js';

const version = z.int().min(1);

const sourceSchema = z.union([
  /** A preset, or a TOML file on the engine's machine. */
  z.strictObject({ name: z.string().min(1) }),
  /** An edit of the open setup. */
  z.strictObject({ text: z.string() }),
  z.strictObject({ version }),
]);

function stored({ setupStore }: Daq, wanted: number): StoredSetup {
  const found = setupStore.get(wanted);
  if (!found) throw new Refusal('not-found', `This campaign has no setup version ${wanted}.`);
  return found;
}

function setupOf(daq: Daq, source: z.output<typeof sourceSchema>, folder: string): Setup {
  if ('name' in source) return loadSetup(source.name);
  if ('version' in source) return stored(daq, source.version).setup;
  const previous = daq.setups.current.setup;
  return parseSetup(source.text, { place: previous.name, folder, previous });
}

export const setupsRouter = router({
  presets: procedure.query(() => presetNames()),

  list: procedure.query(({ ctx }) => ctx.engine.daq.setupStore.list()),

  /** Without a version, the open one. */
  get: procedure
    .input(z.strictObject({ version }).optional())
    .query(({ ctx: { engine }, input }) => (input ? stored(engine.daq, input.version) : engine.daq.setups.current)),

  diff: procedure
    .input(z.strictObject({ from: version, to: version }))
    .query(({ ctx: { engine }, input }) =>
      diffSetups(stored(engine.daq, input.from).setup, stored(engine.daq, input.to).setup),
    ),

  load: procedure
    .input(z.strictObject({ source: sourceSchema, changes: changesSchema.default([]), force }))
    .mutation(({ ctx: { engine, client }, input }) => {
      const setup = withChanges(setupOf(engine.daq, input.source, engine.folder.root), input.changes);
      return engine.daq.load(client, { setup, force: input.force });
    }),

  /** Of the open setup, newest first. */
  alignments: procedure.query(({ ctx: { engine } }) =>
    engine.daq.setupStore.alignments(engine.daq.setups.current.name),
  ),
});
