import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test-data.fixture.js';
import { writeHistograms } from './histogram-writer.js';
import { openRoot } from './jsroot.fixture.js';
import { rootTitle } from './names.js';

const axis = (bins, unit = undefined) => ({ title: 'x', unit, bins, min: 0, max: 2 * bins });

function histogram(id, spec, bins, denominator = undefined) {
  const whole = { spec: { id, title: 'Title', ...spec }, bins: Float64Array.from(bins) };
  return denominator ? { ...whole, denominator: Float64Array.from(denominator) } : whole;
}

async function readBack(histograms, ...names) {
  const path = join(scratchFolder(), 'histograms.root');
  writeHistograms(path, histograms, { source: 'Run 1', software: 'Beamdesk' });
  const file = await openRoot(path);
  return Promise.all(names.map((name) => file.readObject(name)));
}

it('writes counts with their axes and statistics, in a folder for each plane', async () => {
  const [line, map, other] = await readBack(
    [
      histogram('chi2', { title: 'Track χ²', x: axis(3, 'um') }, [1, 0, 3]),
      histogram('hit-map/a/1', { plane: 'a/1', x: axis(3), y: axis(2) }, [1, 2, 3, 4, 5, 6]),
      histogram('size/source', { plane: 'source', x: axis(1) }, [7]),
    ],
    ...['chi2', 'a_1/hit_map', 'source_2/size'],
  );
  expect(line).toMatchObject({
    ...{ _typename: 'TH1D', fTitle: 'Track #chi^{2}', fXaxis: { fTitle: 'x [#mum]', fNbins: 3, fXmax: 6 } },
    ...{ fEntries: 4, fTsumw: 4, fTsumw2: 4, fTsumwx: 1 + 3 * 5, fTsumwx2: 1 + 3 * 25 },
  });
  expect([...line.fArray]).toEqual([0, 1, 0, 3, 0]);
  expect(map).toMatchObject({ _typename: 'TH2D', fEntries: 21, fTsumwy: 6 + 3 * 15, fTsumwxy: 22 + 3 * 49 });
  expect([map.getBinContent(3, 1), map.getBinContent(1, 2)]).toEqual([3, 4]);
  expect(other.fEntries).toBe(7);
});

it('writes a ratio beside its two parts', async () => {
  const mean = { title: 'Mean charge', unit: 'e' };
  const parts = (name) => [name, `${name}_numerator`, `${name}_denominator`];
  const read = await readBack(
    [histogram('eff', { x: axis(3) }, [50, 4, 0], [100, 4, 0]), histogram('q', { x: axis(2), mean }, [-9, 0], [3, 0])],
    ...[...parts('eff'), ...parts('q')],
  );
  const inner = (cells) => [...cells].slice(1, -1);
  const values = read.map(({ fArray }) => inner(fArray));
  expect(values).toEqual([
    [50, 100, 0],
    [50, 4, 0],
    [100, 4, 0],
    [-3, 0],
    [-9, 0],
    [3, 0],
  ]);
  expect(inner(read[0].fSumw2).map(Math.sqrt)).toEqual([5, 0, 0]);
  expect(read[0].fYaxis.fTitle).toBe('Efficiency [%]');
  expect(read[3].fYaxis.fTitle).toMatch(/^Mean charge \[e/);
});

it('writes a map that is larger than a compressed block', async () => {
  const bins = new Float64Array(1500 ** 2).fill(2, -1);
  const [map] = await readBack([histogram('map', { x: axis(1500), y: axis(1500) }, bins)], 'map');
  expect([map.fEntries, map.getBinContent(1500, 1500)]).toEqual([2, 2]);
});

it("spells titles in ROOT's LaTeX", () => {
  expect(rootTitle('Δt − t₀, σ ± 3 µm, 10⁻³ at 12°, Salève')).toBe(
    '#Deltat #minus t_{0}, #sigma #pm 3 #mum, 10^{#minus3} at 12#circ, Saleve',
  );
});
