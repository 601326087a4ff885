import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../main/test-data.fixture.js';
import { recall, remember, windowsToOpen } from './memory.js';
import { routeOf } from './origin.js';

const SCREEN = { x: 0, y: 0, width: 1920, height: 1080 };
const at = (x, y, route = 'view=alarms') => ({ route, bounds: { x, y, width: 800, height: 600 } });

test('what was remembered comes back, but for a campaign that has gone or a damaged file', () => {
  const campaign = scratchFolder();
  const [path, memory] = [join(campaign, 'new/shell.json'), { campaign, port: 4000, windows: [at(5, 5)] }];
  remember(path, memory);
  expect(recall(path)).toEqual(memory);
  remember(path, { ...memory, campaign: join(campaign, 'gone') });
  expect(recall(path)).toEqual({ port: 4000, windows: memory.windows });
  writeFileSync(path, '{"windows": [');
  expect(recall(path)).toEqual({ windows: [] });
});

test('a window on an unplugged screen comes back, and plots never open without a console', () => {
  expect(windowsToOpen([at(100, 100), at(2000, 100), at(100, -500)], [SCREEN])).toEqual([
    at(100, 100),
    { route: 'view=alarms' },
    { route: 'view=alarms' },
  ]);
  expect(windowsToOpen([at(2000, 0, 'plot=a')], [SCREEN, { ...SCREEN, x: 1920 }])).toEqual([
    { route: '' },
    at(2000, 0, 'plot=a'),
  ]);
  expect(windowsToOpen([], [SCREEN])).toEqual([{ route: '' }]);
});

test('a remembered route holds no token', () => {
  expect(routeOf('http://127.0.0.1:4000/#token=secret&plot=a&source=run/3')).toBe('plot=a&source=run/3');
});
