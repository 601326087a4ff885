import { expect } from '@playwright/test';
import { expectAccessible, factOf, openView, test } from './engine.fixture.js';

test('the console shows the clients of the coprocessor, their refusals and the batch sizes', async ({
  page,
  engine,
}) => {
  const { origin, hash } = new URL(engine.url);
  const send = (client: string, pipeline: string): Promise<Response> =>
    fetch(`${origin}/coprocessor?pipeline=${pipeline}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${hash.replace('#token=', '')}`, 'Beamdesk-Client': client },
      body: Uint32Array.of(600, 700),
    });
  await page.goto(engine.url);
  await openView(page, 'Coprocessor');
  await expect(page.getByText('No program has sent an event')).toBeVisible();

  await Promise.all([send('<b>typist</b>', 'vello'), ...Array.from({ length: 12 }, () => send('farm-1', 'hit-count'))]);
  const cellsOf = (name: string) => page.getByRole('row', { name }).getByRole('cell');
  await expect(cellsOf('farm-1').nth(1)).toHaveText('12');
  await expect(cellsOf('<b>typist</b>')).toContainText(['Engine', '0', '1', 'No pipeline "vello"']);
  await expect(page.getByRole('region', { name: 'Pipelines' }).getByRole('cell')).toContainText([/^CPU: /, /^12$/]);
  await expect.poll(() => factOf(page.getByRole('figure', { name: 'Batch sizes' }), /Points/)).toBeGreaterThan(0);
  await expectAccessible(page);
});
