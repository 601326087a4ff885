import { expect, test } from 'vitest';
import { formerDraft } from './former-draft.js';

test('the form that the release stored is carried over', () => {
  expect(formerDraft({ geometryPath: 'a.conf', momentumGeV: 0.25, timeWindowNs: 2000, fit: 'straight' })).toEqual({
    paths: { geometryPath: 'a.conf' },
    texts: { momentum: '0.25GeV', time_window: '2us', fit: 'straight' },
  });
  expect(formerDraft({ momentumGeV: '120.', timeWindowNs: '' }).texts).toStrictEqual({ momentum: '120GeV' });
  expect(formerDraft({ momentumGeV: 4, momentum: '500MeV' }).texts).toStrictEqual({ momentum: '500MeV' });
  expect(formerDraft({}).texts).toStrictEqual({});
});
