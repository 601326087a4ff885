import { expect, test } from 'vitest';
import { telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { triggerSettingsSchema } from '../../../common/trigger/trigger.js';
import { parseSettings, splitAssignment } from './settings-text.js';

const parse = (...texts) =>
  parseSettings(
    { settings: telescopeSettingsSchema, trigger: triggerSettingsSchema },
    texts.map((text) => splitAssignment(text, '--set')),
  );

test('settings reach their group in the declared unit, however the key is spelt', () => {
  expect(parse('match-x=0.1mm', 'matchYUm=30', 'deadline=2s', 'batch_events=64', 'finder=exhaustive')).toEqual({
    settings: { matchXUm: 100, matchYUm: 30, finder: 'exhaustive' },
    trigger: { deadlineMs: 2000, batchEvents: 64 },
  });
});

test.each([
  [['dedline=1s'], /--set dedline: unknown setting. Try deadline/],
  [['deadline=5'], /no unit/],
  [['deadline=5mm'], /length, not time/],
  [['momentum=0GeV'], /from 0.001GeV to 10000GeV/],
  [['batch-events=1.5'], /a whole number from 1 to/],
  [['max-missing-planes='], /a whole number from 0 to 3/],
  [['fit=curved'], /one of broken-lines, straight/],
  [['fit'], /not key=value/],
  [['edge=1um', 'edgeUm=2'], /set twice/],
])('%j is refused', (texts, message) => {
  expect(() => parse(...texts)).toThrow(message);
});
