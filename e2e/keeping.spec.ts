import { expect, type Locator, type Page } from '@playwright/test';
import { expectAccessible, openView, stateOf, test } from './engine.fixture.js';

const button = (page: Page, name: string): Locator => page.getByRole('button', { name, exact: true });
const noteOf = (page: Page): Locator => page.getByRole('textbox', { name: 'Note', exact: true });
const plotsOf = (page: Page): Locator => page.getByRole('region', { name: 'New note' }).locator('img');
const noticeOf = (page: Page): Locator => page.getByRole('region', { name: 'Connection' });

test('the console keeps what people give it', async ({ page, context, browser, engine, pageErrors }) => {
  test.slow();
  const notes = async (): Promise<string[]> =>
    (await engine.api.logbook.list.query()).map(({ author, text }) => `${author}: ${text}`);
  const opened = async (url: string, within: Pick<typeof context, 'newPage'> = context): Promise<Page> => {
    const other = await within.newPage();
    await other.goto(url);
    await expect(stateOf(other)).toBeVisible();
    return other;
  };
  for (let run = 1; run <= 2; run++) {
    await engine.api.control.command.mutate({ command: 'take-data' });
    await engine.api.control.command.mutate({ command: 'stop' });
  }
  await engine.api.control.release.mutate();
  await page.goto(engine.url);

  await test.step('a note keeps its plot over a reload', async () => {
    await page
      .getByRole('figure', { name: /Hit map/ })
      .getByRole('button', { name: 'Export' })
      .click();
    await page.getByRole('menuitem', { name: 'Attach to a note' }).click();
    await openView(page, 'Logbook');
    await expect(plotsOf(page)).toHaveCount(1);
    await noteOf(page).fill('with a plot');
    await page.reload();
    await expect(noteOf(page)).toHaveValue('with a plot');
    await expect(plotsOf(page)).toHaveJSProperty('naturalWidth', 1200);
  });

  await test.step('a double click saves once, however soon the engine answers', async () => {
    await openView(page, 'Runs');
    await page.getByLabel('Choose run 1').check();
    await button(page, 'Test').dblclick();
    await button(page, 'Bad').dblclick({ delay: 150 });
    await button(page, 'No tag').evaluate((element: HTMLElement) => [element.click(), element.click()]);
    const logged = async (): Promise<string[]> =>
      (await engine.api.log.list.query({})).flatMap(({ text }) => /^Run 1: (.*tagged.*)/.exec(text)?.[1] ?? []);
    await expect.poll(logged).toContain('untagged');
    expect((await logged()).sort()).toEqual(['tagged bad', 'tagged test', 'untagged']);
  });

  await test.step('tag buttons leave alone the ticked runs that the search hides', async () => {
    await page.getByLabel('Choose run 2').check();
    await page.getByLabel('Search runs').fill('2 simulated dut.threshold = 730 mV');
    await expect(page.getByRole('status', { name: 'Chosen' })).toHaveText('1 chosen, and 1 hidden by the search');
    await button(page, 'Good').click();
    const tags = async (): Promise<unknown[]> => (await engine.api.runs.search.query({})).rows.map(({ tag }) => tag);
    await expect.poll(tags).toEqual(['good', null]);
  });

  await test.step("a comment follows a colleague's, and never overwrites it unasked", async () => {
    const comment = page.getByLabel('Comment');
    const stored = async (): Promise<string> => (await engine.api.runs.search.query({ search: '2' })).rows[0].comment;
    const colleague = (text: string): Promise<void> => engine.api.runs.tag.mutate({ runs: [2], comment: text });
    await page.getByRole('link', { name: 'Open run 2' }).click();
    await expect(comment).toBeEditable();
    await comment.fill('mine');
    await comment.press('Enter');
    await expect.poll(stored).toBe('mine');
    await colleague('theirs');
    await expect(comment).toHaveValue('theirs');
    await comment.blur();

    await comment.fill('theirs, and more');
    await colleague('cooling failed');
    await comment.press('Enter');
    await expect(page.getByText('It now reads: cooling failed')).toBeVisible();
    await page.reload();
    await expect(comment).toHaveValue('theirs, and more');
    await expectAccessible(page);
    expect(await stored()).toBe('cooling failed');
    await button(page, 'Replace it with mine').click();
    await expect.poll(stored).toBe('theirs, and more');
  });

  const second = await opened(`${engine.url}&view=logbook`);
  await test.step('after a hand-over, other tabs and computers sign with the new name', async () => {
    const elsewhere = await opened(`${engine.url}&view=logbook`, browser);
    await openView(page, 'Logbook');
    await page.getByText('Hand-over', { exact: true }).click();
    await page.getByLabel('Who takes over').fill('Night shift');
    await button(page, 'Hand over').dblclick();
    for (const [other, text] of [
      [second, 'second tab'],
      [elsewhere, 'other computer'],
    ] as const) {
      await expect(other.getByRole('navigation')).toContainText('Night shift');
      await noteOf(other).fill(text);
      await button(other, 'Save note').dblclick();
      await expect(noteOf(other)).toHaveValue('');
    }
    expect(await notes()).toEqual(['Night shift: other computer', 'Night shift: second tab', 'Shifter: ']);
    await elsewhere.context().close();
    await page.getByText('Notes', { exact: true }).first().click();
  });

  await test.step('after a restart on the same port, one URL lets every tab in, and a watcher needs none', async () => {
    const { watch } = await engine.api.remote.share.mutate({ sharing: { interface: '127.0.0.1', port: 0 } });
    const watcher = await opened(`${watch.url}/#token=${watch.token}`);
    await engine.stop();
    await expect(noticeOf(page)).toContainText('The engine has stopped');
    await expect(noticeOf(watcher)).toContainText('rejoins by itself once the engine runs');
    await engine.start(Number(new URL(engine.url).port));
    await expect(stateOf(watcher)).not.toHaveText('Offline');
    await expect(noticeOf(page)).toContainText('The engine has been restarted');
    await expect(noteOf(page)).toHaveValue('with a plot');
    await page.getByLabel('URL or token').fill(engine.url);
    await button(page, 'Connect').click();
    for (const tab of [page, second]) await expect(stateOf(tab)).toHaveText('Unconfigured');
    await Promise.all([watcher.close(), second.close()]);
  });

  await test.step('after a restart on another port, the drafts come along', async () => {
    await engine.stop();
    await engine.start(0);
    await page.getByLabel('URL or token').fill(engine.url);
    const [moved] = await Promise.all([context.waitForEvent('page'), button(page, 'Connect').click()]);
    await expect(noticeOf(page)).toContainText('goes on in a new tab');
    await expect(noteOf(moved)).toHaveValue('with a plot');
    await button(moved, 'Save note').click();
    await expect
      .poll(() => engine.api.logbook.list.query({ limit: 1 }))
      .toMatchObject([
        { author: 'Night shift', text: 'with a plot', plots: [{ title: expect.stringContaining('Hit map') }] },
      ]);
    await page.close();
  });

  // The browser itself reports each attempt to reach an engine that is away.
  const others = pageErrors.filter((error) => !/^WebSocket connection to .* failed/.test(error));
  pageErrors.splice(0, Infinity, ...others);
});
