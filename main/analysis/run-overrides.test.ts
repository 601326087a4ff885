import { expect, test } from 'vitest';
import { UNLIMITED_WORK } from '../../common/rich/rich.js';
import { geometryOf } from '../../common/setup/setup.js';
import { replayPackets } from '../control/acquisition/packet-replay.fixture.js';
import { eventPacket } from '../formats/eudaq/event-source.js';
import { encodeEvent } from '../formats/eudaq/event.js';
import { loadSetup } from '../setup/load-setup.js';
import { eventMakers } from '../simulation/eudaq/stand-in-events.js';
import { Random } from '../simulation/random.js';
import { overrideFor } from './run-overrides.js';

const overridden = (setup, source) => overrideFor(setup, source, [])(setup);

test("a geometry that gives its planes other types leaves an EUDAQ2 run's hits on their planes", async () => {
  const recorded = loadSetup('eudet-telescope');
  const geometry = geometryOf(recorded);
  const makers = eventMakers(['tlu', 'ni', 'dut'], geometry, new Random(1));
  const hits = geometry.planes.map(() => [{ column: 10, row: 20, electrons: 1 }]);
  const packets = [0, 1, 2].flatMap((number) =>
    makers.map((make, source) => ({
      bytes: eventPacket(source, encodeEvent(make({ number, timeNs: 1e6 * number, hits }, new Map()))),
      arrivalMs: number,
    })),
  );
  const retyped = { ...geometry, planes: geometry.planes.map((plane) => ({ ...plane, type: 'pixel' })) };
  const setup = overridden(recorded, { kind: 'run', rawPath: 'run.mcap', geometry: retyped });
  const { summary } = await replayPackets(setup, packets);
  expect(summary.planes.map(({ hits }) => hits)).toEqual(geometry.planes.map(() => 3));
});

test('a RICH run that was recorded before max_work existed is replayed without a limit, as it was taken', () => {
  const present = loadSetup('na62-rich');
  const { maxWork, ...settings } = present.pipeline.settings;
  const older = { ...present, pipeline: { kind: 'rich', settings } };
  const limitOf = (setup, asked?) =>
    overridden(setup, { kind: 'run', rawPath: 'run.mcap', settings: asked }).pipeline.settings.maxWork;
  expect([limitOf(older), limitOf(present), limitOf(older, { maxWork: 5000 })]).toEqual([
    UNLIMITED_WORK,
    maxWork,
    5000,
  ]);
});
