import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeGeometry } from '../../formats/corryvreckan/geometry.js';
import { hitsOf, simulate, telescope } from '../../pipelines/telescope/telescope.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand } from '../cli.fixture.js';

const DUT = 2;
const FINE = { columns: 640, rows: 320, pitchMm: [0.02, 0.02] };
const SENSOR = { readout: 'tot', thicknessMm: 0.15, signalElectrons: 11_000, diffusionMm: 0.008 };
const TOT = { thresholdElectrons: 400, totGainElectrons: 200, totGainSpreadElectrons: 40, totOffsetElectrons: 100 };

test('flags give a calibration and a region and learn η, and the geometry that is written gives the same numbers', async () => {
  const folder = scratchFolder();
  const geometry = telescope([FINE, FINE, { isDut: true }, FINE, FINE]);
  const sensors = geometry.planes.map(({ isDut }) => (isDut ? { ...SENSOR, ...TOT } : {}));
  const data = simulate(geometry, { sensors, momentumGeV: 120, particles: 3000 });
  const save = (name, header, rows) => writeFileSync(join(folder, name), [header, ...rows, ''].join('\n'));
  const hits = hitsOf(data).map(({ plane, column, row, charge, time }) => [`p${plane}`, column, row, charge, time]);
  save('hits.csv', 'plane,column,row,charge,event', hits);
  const gains = Array.from(data.totCalibrations[DUT].gainsElectrons, (gain, at) => [at % 256, at >> 8, gain, 100]);
  save('gain.csv', 'column,row,gain,offset', gains);
  writeGeometry(geometry, join(folder, 'in.conf'));
  const analyse = async (...flags) => {
    const words = ['analyze', 'telescope', 'hits.csv', '--momentum', '120GeV', '--backend', 'cpu', '--json'];
    const { stdout, stderr, status } = await runCommand(folder, ...words, ...flags);
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  };

  const given = ['--calibration', 'gain.csv', '--region', 'p2:left=0-127,*', '--eta'];
  const learnt = await analyse('--geometry', 'in.conf', ...given, '--geometry-out', 'out.conf');
  const dut = learnt.planes[DUT];
  expect(dut.charge.mpv / SENSOR.signalElectrons).toBeCloseTo(1, 1.4);
  expect(learnt.alignment.notes[0]).toMatch(/^η of "p2" in x.* narrows/);
  expect(JSON.stringify(dut.regions)).toContain('left');
  expect((await analyse('--geometry', 'out.conf')).planes[DUT]).toEqual(dut);
});
