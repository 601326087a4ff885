import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { liveEngine, QUICK_SETUP, setupFile } from '../live-engine.fixture.js';
import { loadSetup, presetNames, setupPath } from '../../setup/load-setup.js';
import { scratchFolder } from '../../test-data.fixture.js';

const DESY = readFileSync(setupPath('mupix-desy'), 'utf8');
const commentsOf = (text) => text.match(/#.*/g);
const upload = (name, content) => ({ name, base64: Buffer.from(content).toString('base64') });

async function editor(setup = DESY) {
  const live = await liveEngine({ setup });
  const { drafts } = live.api;
  const draftOf = (text) => ({ id: 'mine', baseVersion: 1, text });
  const edited = async (text, ...edits) => {
    for (const edit of edits) ({ text } = await drafts.edit.query({ draft: draftOf(text), edit }));
    return text;
  };
  return { ...live, drafts, draftOf, edited, check: (text) => drafts.check.query(draftOf(text)) };
}

test('a typo is found on its line, cannot be saved, and leaves a form to work with', async () => {
  const { drafts, draftOf, check } = await editor();
  const text = DESY.replace('dacs.VN = 20', 'treshold = "0.7V"');
  const line = text.split('\n').findIndex((one) => one.startsWith('treshold')) + 1;
  const report = await check(text);
  expect(report.problems).toMatchObject([{ line, column: 1, path: 'dut.treshold', remedy: 'Try threshold' }]);
  const { fields } = report.form.tables.find(({ keys }) => keys[1] === 'dut');
  expect(fields.find(({ path }) => path === 'dut.threshold')).toMatchObject({ text: '0.730V', min: 0.4, unit: 'V' });
  await expect(drafts.save.mutate({ draft: draftOf(text), openVersion: 1 })).rejects.toThrow(`line ${line}`);
  expect(await check('name = "a"\nb = 3 V')).toMatchObject({ form: null, problems: [{ line: 2 }] });
});

test('every preset has a form whose fields write back what they show', async () => {
  const { engine } = await editor();
  const { drafts } = engine.services.editing;
  for (const preset of presetNames()) {
    const draft = drafts.open(preset, 'expert');
    await engine.whenWritten();
    const { problems, form } = drafts.check(draft);
    expect(problems, preset).toEqual([]);
    const written = form.tables.flatMap(({ fields }) => fields).filter(({ text }) => text !== '');
    expect(written, preset).not.toEqual([]);
    for (const { keys, text } of new Map(written.map((field) => [field.type, field])).values()) {
      expect(parse(drafts.edit(draft, { kind: 'set', keys, value: text })), keys.join()).toEqual(parse(draft.text));
    }
  }
});

test('forms change, add and remove, and comments survive', async () => {
  const { edited, check } = await editor();
  const grown = await edited(
    DESY,
    { kind: 'set', keys: ['pipeline', 'time_window'], value: '80ns' },
    { kind: 'set', keys: ['planes', 'dut', 'dacs', 'VNFB'], value: '12' },
    { kind: 'add', template: 'planes/mupix7', name: 'plane4' },
    { kind: 'add', template: 'devices/scpi-thermometer', name: 'hall' },
  );
  expect(commentsOf(grown)).toEqual(commentsOf(DESY));
  expect(parse(grown)).toMatchObject({
    pipeline: { time_window: '80ns' },
    planes: { dut: { dacs: { VN: 20, VNFB: 12 } }, plane4: { chip: 'mupix7', position: ['0mm', '0mm', '306mm'] } },
    devices: { hall: { kind: 'scpi-thermometer' } },
  });
  expect((await check(grown)).outcome.isReopened).toBe(true);
  const shrunk = await edited(
    grown,
    { kind: 'remove', keys: ['planes', 'plane4'] },
    { kind: 'remove', keys: ['devices', 'hall'] },
    { kind: 'set', keys: ['planes', 'dut', 'dacs', 'VNFB'], value: '' },
    { kind: 'set', keys: ['pipeline', 'time_window'], value: '100ns' },
  );
  expect(shrunk.trimEnd()).toBe(DESY.trimEnd());
  await expect(edited(DESY, { kind: 'add', template: 'planes/mupix7', name: 'HV' })).rejects.toThrow('is taken');

  const dense =
    'name = "a"\npipeline.kind = "telescope"\n[planes]\na = { chip = "x" }\nb.chip = "x"\n[planes.b.dacs]\n';
  const removed = await edited(dense, ...['a', 'b'].map((name) => ({ kind: 'remove', keys: ['planes', name] })));
  expect(parse(removed).planes).toEqual({});
});

test('saving and reverting add versions, and neither overwrites a change that the user has not seen', async () => {
  const { api, drafts, draftOf, set } = await editor();
  await drafts.save.mutate({ draft: draftOf(`${DESY}# Checked.\n`), openVersion: 1, note: 'a remark' });
  await set({ 'dut.threshold': '0.72V' });
  await expect(drafts.save.mutate({ draft: draftOf(DESY), openVersion: 2 })).rejects.toThrow('made version 3');
  await drafts.revert.mutate({ version: 1, openVersion: 3 });
  const notes = (await api.setups.list.query()).map(({ note }) => note);
  expect(notes).toEqual(['reverted to version 1', 'dut.threshold = 0.72V', 'a remark', 'opened mupix-desy']);
  expect((await api.setups.get.query()).setup.text).toBe(DESY);
});

test('a draft and the expert lock outlive the engine, and the lock holds on every way in', async () => {
  const first = await editor(QUICK_SETUP);
  const draft = first.draftOf(`${QUICK_SETUP}[planes.dut.dacs]\nVN = 30\n`);
  await first.drafts.keep.mutate(draft);
  await first.set({ 'dut.dacs.VN': 21 });
  await first.api.expert.lock.mutate({ author: 'day shift' });
  await first.close();

  const { api, set } = await liveEngine({ root: first.root, setup: null });
  expect(await api.drafts.list.query()).toMatchObject([draft]);
  const refusal = /day shift has locked the expert settings/;
  await expect(set({ 'dut.threshold': '0.72V', 'hv.compliance': '5uA' })).rejects.toThrow(refusal);
  await expect(set({ 'hv.port': 5030 })).rejects.toThrow(refusal);
  await expect(api.drafts.save.mutate({ draft, openVersion: 2 })).rejects.toThrow(refusal);
  await expect(api.drafts.revert.mutate({ version: 1, openVersion: 2 })).rejects.toThrow(refusal);
  await expect(api.setups.load.mutate({ source: { name: 'mupix-mami' } })).rejects.toThrow(refusal);
  expect(await set({ 'dut.threshold': '0.72V' })).toMatchObject({ version: 3 });

  await expect(api.expert.unlock.mutate({ reason: ' ' })).rejects.toThrow('Give a reason');
  await api.expert.unlock.mutate({ reason: 'new amplifier setting' });
  await api.drafts.save.mutate({ draft, openVersion: 3 });
  expect(await api.drafts.list.query()).toEqual([]);
  expect(await api.log.list.query({ search: 'new amplifier setting' })).toHaveLength(1);
});

test('an upload from Windows finds its files by name, and an export stands alone', async () => {
  const { drafts } = await editor();
  const text = QUICK_SETUP.replace('role = "dut"', 'role = "dut" # 50 µm\nchip_mask_file = "masks/dut.txt"');
  const bytes = Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  const { origin, ...draft } = await drafts.open.mutate({ source: upload('june.toml', bytes) });
  expect([origin, draft.text]).toEqual(['june.toml', text]);
  expect((await drafts.check.query(draft)).problems).toMatchObject([{ path: 'dut.chip_mask_file' }]);
  await drafts.attach.mutate({ id: draft.id, file: upload('dut.txt', 'p 3 1\r\n') });

  const [folder, files] = [scratchFolder(), await drafts.export.query(draft)];
  for (const file of files) writeFileSync(join(folder, file.name), file.text);
  expect(loadSetup(join(folder, 'quick.toml')).planes[2].chipMask).toEqual([35]);
  await expect(drafts.open.mutate({ source: upload('a.png', [137, 80, 0, 0, 0, 13]) })).rejects.toThrow('not a text');
  await expect(drafts.open.mutate({ source: setupFile('#'.repeat(300_000)) })).rejects.toThrow('200000 characters');
});
