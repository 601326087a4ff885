import { expect, test } from 'vitest';
import { liveEngine, QUICK_SETUP } from '../live-engine.fixture.js';

test('a draft that is nested too deeply is marked on its line, and cannot be saved', async () => {
  const { drafts } = (await liveEngine()).api;
  const draft = {
    id: 'mine',
    baseVersion: 1,
    text: `# deep\nx = ${'['.repeat(9000)}${']'.repeat(9000)}\n${QUICK_SETUP}`,
  };
  expect(await drafts.check.query(draft)).toMatchObject({
    problems: [{ line: 2, problem: expect.stringContaining('more than 32 deep') }],
  });
  await expect(drafts.save.mutate({ draft, openVersion: 1 })).rejects.toThrow(/line 2: .*32 deep/);
});
