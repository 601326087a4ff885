import { randomUUID } from 'node:crypto';
import { eventually, liveEngine } from '../live-engine.fixture.js';

/** A live engine, with shorthands for its scans. */
export async function scanningEngine(options = undefined) {
  const engine = await liveEngine(options);
  const { api } = engine;
  const get = (id) => api.scans.get.query({ id });
  return {
    ...engine,
    get,
    async add(vary, end = { durationS: 0.05 }, more = {}) {
      const axes = Object.entries(vary).map(([path, values]) => ({ path, values }));
      return (await api.scans.add.mutate({ request: { vary: axes, end, ...more } })).id;
    },
    /** Saves an edit of the open setup's text, as the editor does. */
    async save(edit) {
      const { version, setup } = await api.setups.get.query();
      const draft = { id: randomUUID(), baseVersion: version, text: edit(setup.text) };
      await api.drafts.save.mutate({ draft, openVersion: version });
    },
    text: async () => (await api.setups.get.query()).setup.text,
    /** Waits until it has ended or is held. */
    async settled(id, timeout = undefined) {
      await eventually(async () => (await get(id)).status, timeout).not.toMatch(/running|queued/);
      return get(id);
    },
    untilAt: (step, phase) =>
      eventually(async () => (await engine.snapshot()).procedure).toMatchObject({ step, phase }),
    value: async (path) => (await api.parameters.list.query()).find((parameter) => parameter.path === path).value,
  };
}
