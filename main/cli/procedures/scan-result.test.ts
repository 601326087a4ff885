import { expect, test } from 'vitest';
import { scanningEngine } from '../../control/scans/scans.fixture.js';
import { loadSetup } from '../../setup/load-setup.js';
import { scanText } from './scan-result.js';

test.each(['na62-rich', 'lhcb-velo'])("a scan of %s gives the pipeline's figures at each point", async (preset) => {
  const { api, add, settled } = await scanningEngine({ setup: loadSetup(preset).text });
  const scan = await settled(await add({ 'trigger.batch_events': '8,16' }, { events: 20 }));
  expect(scan).toMatchObject({ status: 'complete', plane: null });

  const [header, ...rows] = scanText(scan).split('\n\n')[2].split('\n');
  expect(rows).toHaveLength(2);
  for (const [index, { result }] of scan.points.entries()) {
    const { events } = await api.runs.get.query({ run: result.run });
    expect(events).toBeGreaterThanOrEqual(20);
    expect(result.figures.find(({ id }) => id === 'events').value).toBe(events);
    expect(result.figures.length).toBeGreaterThan(3);
    for (const { title } of result.figures.filter(({ value }) => value !== null)) expect(header).toContain(title);
    expect(
      rows[index]
        .replace(/(?<=\d),(?=\d)/g, '')
        .trim()
        .split(/\s+/),
    ).toContain(String(events));
  }
});
