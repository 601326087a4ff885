import { expect, test } from 'vitest';
import { parseSetup } from './load-setup.js';
import { withParameter } from './parameters.js';
import { folderWith, SMALL_SETUP } from './setup.fixture.js';

const notesOf = (text: string, files = {}) => parseSetup(text, { folder: folderWith(files) }).notes;

test('a mask entry outside the matrix is noted, also after a change', () => {
  const folder = folderWith({ 'm.txt': 'p 1 0\nc 32' });
  const setup = withParameter(parseSetup(`${SMALL_SETUP}analysis_mask_file = "m.txt"`, { folder }), 'dut.serial', 'W4');
  expect(setup.planes[3].geometry.maskedPixels).toEqual([1]);
  expect(setup.notes).toEqual([expect.stringMatching(/m.txt, line 2: "c 32" is outside the 32 x 40 pixels/)]);
});

test('too few tracking planes are noted, and refused only if a track would decide what is recorded', () => {
  const lab = SMALL_SETUP.replace('[planes.a]', '[planes.a]\nrole = "dut"');
  expect(notesOf(SMALL_SETUP)).toBeUndefined();
  expect(notesOf(lab)).toEqual([expect.stringContaining('no tracks')]);
  expect(() => notesOf(`${lab}[recording]\nkeep = "triggered"`)).toThrow(/recording.keep.*only frames with a track/);
});
