import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { countHits, readTable, sample } from '../binary-tables/binary-tables.fixture.js';
import { loadHdf5 } from '../hdf5/hdf5-table.js';
import { scratchFiles } from '../hit-files.fixture.js';

const RECORD_BYTES = 18;

/** A table of beam_telescope_analysis with a hit in column 3, row 4 for each of these event numbers. */
async function silabFile(events) {
  const [path] = scratchFiles(readFileSync(sample('silab', 'beam-telescope-analysis.h5')));
  const records = Buffer.alloc(RECORD_BYTES * events.length);
  events.forEach((event, row) => {
    records.writeUInt32LE(event, RECORD_BYTES * row);
    records.set([3, 0, 4, 0], RECORD_BYTES * row + 10);
    records.writeFloatLE(2, RECORD_BYTES * row + 14);
  });
  const hdf5 = await loadHdf5();
  const [file, pointer] = [hdf5.open(path, hdf5.H5F_ACC_RDWR, false), hdf5._malloc(records.length)];
  hdf5.HEAPU8.set(records, pointer);
  hdf5.resize_dataset(file, 'Hits', [BigInt(events.length)]);
  hdf5.set_dataset_data(file, 'Hits', null, null, null, BigInt(pointer));
  hdf5._free(pointer);
  hdf5.close_file(file);
  return path;
}

it("takes pyBAR's table for SiLab's, though it has a trigger_number, and counts it without a geometry", async () => {
  expect(await countHits(sample('silab', 'pybar.h5'))).toMatchObject({ format: 'SiLab HDF5', hits: { 'pybar.h5': 1 } });
});

it("is a DUT's lone file beside a telescope's CSV, whatever --columns says of that", async () => {
  const [csv] = scratchFiles('trig,plane,column,row\n7,a,1,1\n7,b,2,2\n');
  const { hits, notes } = await readTable([await silabFile([7]), csv], {
    planes: ['dut', 'a', 'b'],
    columns: 'event=trig',
  });
  expect(hits).toHaveLength(3);
  expect(hits).toContainEqual([0, 2, 3, 2, 7]);
  expect(notes).toContain('--columns is not applied');
});

it("counts pixels from 1 beside a file in Corryvreckan's layout, which counts from 0", async () => {
  const { hits } = await readTable([sample('hdf5', 'corryvreckan.h5'), await silabFile([0, 1])], {
    planes: ['a', 'b'],
  });
  expect(hits).toEqual(
    expect.arrayContaining([
      [0, 7, 1, 2, 0],
      [1, 2, 3, 2, 0],
    ]),
  );
});

it('is read by names if --columns says how its pixels count', async () => {
  const path = await silabFile([7]);
  expect((await readTable(path, { columns: 'column=column,row=row' })).hits).toEqual([[0, 2, 3, 2, 7]]);
  expect((await readTable(path, { columns: 'column=from0,row=from0' })).hits).toEqual([[0, 3, 4, 2, 7]]);
});

it("counts on through a counter's wrap, and refuses any other step back", async () => {
  const events = Array.from({ length: 1500 }, (_, index) => 900 + index);
  const { hits } = await readTable(await silabFile(events.map((event) => event % 1024)));
  expect(hits.map((hit) => hit[4])).toEqual(events);
  await expect(readTable(await silabFile([598, 599, 0, 1]))).rejects.toThrow(
    'row 2: the event number goes back from 599 to 0',
  );
});
