import { z } from 'zod';
import { withoutTable } from '../../../common/geometry/plane-constants.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { SetupVersions } from '../../control/services/setup-versions.js';
import { withChanges } from '../../control/setup-control.js';
import { loadSetup, parseSetup, presetNames } from '../../setup/load-setup.js';
import { diffSetups } from '../../setup/parameters.js';
import { changesSchema, force } from '../inputs.js';
import { router, using } from '../trpc.js';

const procedure = using('setups', 'operation');

const version = z.int().min(1);

const sourceSchema = z.union([
  /** A preset, or a TOML file on the engine's machine. */
  z.strictObject({ name: z.string().min(1) }),
  /** An edit of the open setup. */
  z.strictObject({ text: z.string() }),
  z.strictObject({ version }),
]);

function setupOf(setups: SetupVersions, source: z.output<typeof sourceSchema>, folder: string): Setup {
  if ('name' in source) return loadSetup(source.name);
  if ('version' in source) return setups.get(source.version).setup;
  const previous = setups.current.setup;
  return parseSetup(source.text, { place: previous.name, folder, previous });
}

/** The console asks for every new version, and a calibration table and its file have megabytes. */
function briefly(setup: Setup): Setup {
  const planes = setup.planes.map((plane) => ({ ...plane, geometry: withoutTable(plane.geometry) }));
  return { ...setup, planes, files: {} };
}

export const setupsRouter = router({
  presets: procedure.query(() => presetNames()),

  list: procedure.query(({ ctx }) => ctx.setups.list()),

  /** Without a version, the open one. */
  get: procedure
    .input(z.strictObject({ version, isBrief: z.boolean().optional() }).optional())
    .query(({ ctx: { setups }, input }) => {
      const stored = input ? setups.get(input.version) : setups.current;
      return input?.isBrief ? { ...stored, setup: briefly(stored.setup) } : stored;
    }),

  diff: procedure
    .input(z.strictObject({ from: version, to: version }))
    .query(({ ctx: { setups }, input }) => diffSetups(setups.get(input.from).setup, setups.get(input.to).setup)),

  load: procedure
    .input(z.strictObject({ source: sourceSchema, changes: changesSchema.default([]), force }))
    .mutation(({ ctx: { engine, setups, operation, client }, input }) => {
      const setup = withChanges(setupOf(setups, input.source, engine.folder.root), input.changes);
      return operation.load(client, { setup, force: input.force });
    }),

  /** Of the open setup, newest first. */
  alignments: procedure.query(({ ctx: { setups } }) => setups.alignments()),
});
