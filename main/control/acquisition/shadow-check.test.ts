import { expect, onTestFinished, test } from 'vitest';
import { richLiveSchema } from '../../../common/rich/rich-live.js';
import { pixelVeloSettingsSchema } from '../../../common/velo/velo.js';
import type { Setup } from '../../../common/setup/setup.js';
import { runPass } from '../../analysis/runner.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { livePipeline } from '../../pipelines/live-pipelines.js';
import { eventPackets } from '../../pipelines/rich/building/event-packet.js';
import { richPipeline } from '../../pipelines/rich/pipeline.js';
import { monitoredVelo } from '../../pipelines/velo/monitoring.js';
import { simulated } from '../../pipelines/velo/velo.fixture.js';
import { loadSetup } from '../../setup/load-setup.js';
import { KaonGenerator } from '../../simulation/rich/generator.js';
import { beamPackets, SETUP } from './acquisition.fixture.js';
import { ShadowCheck, ShadowKernel } from './shadow-check.js';

function richWork() {
  const setup = loadSetup('na62-rich');
  const generator = new KaonGenerator({ seed: 6 });
  const next = () => generator.next('signal', 'accepted').channels;
  const events = Array.from({ length: 300 }, (_, event) => ({
    channels: event % 50 === 49 ? [...next(), ...next(), ...next()] : next(),
  }));
  const pipeline = richPipeline({ settings: richLiveSchema.parse(setup.pipeline.settings), detailedEvents: 4 });
  return { setup, pipeline, source: eventPackets(events) };
}

function telescopeWork() {
  return { setup: SETUP, pipeline: livePipeline(SETUP), source: beamPackets(1, 40) };
}

/** Pixels are coarse, so some tracks then have two clusters that fit equally well. */
function denseTelescopeWork() {
  const setup = { ...SETUP, simulation: { ...SETUP.simulation, spotXMm: 0.5, spotYMm: 0.5 } };
  return {
    setup,
    pipeline: livePipeline(setup),
    source: beamPackets(1, 1, 0, { beamRateHz: 2e7, periodNs: 4e5, setup }),
  };
}

function veloWork() {
  const setup = loadSetup('lhcb-velo');
  const source = simulated(4, { sensors: 'pixels', seed: 6 }).map(({ packet }) => packet);
  return { setup, pipeline: monitoredVelo('pixels', pixelVeloSettingsSchema.parse(setup.pipeline.settings)), source };
}

/** The shadow check's verdict on the first batch from a GPU, whose WGSL has the fault `[right, wrong]` if one is given. */
async function verdictOn({ setup, pipeline, source }: { setup: Setup; pipeline: Pipeline; source }, fault?: string[]) {
  const program = pipeline.createGpuProgram();
  if (fault) expect(program.code).toContain(fault[0]);
  const code = fault ? program.code.replace(fault[0], fault[1]) : program.code;
  const faulty = Object.assign(Object.create(pipeline), { createGpuProgram: () => ({ ...program, code }) });
  const backend = await openBackend('gpu');
  onTestFinished(() => backend.dispose());
  const kernel = new ShadowKernel();
  const shadow = new ShadowCheck({ call: async (_, ...batch) => kernel.check(...batch) } as never);
  const onResults = (input, results) => shadow.batches === 0 && shadow.offer(input, results, setup);
  await runPass({ pipeline: faulty, source }, { backend, onResults });
  await expect.poll(() => shadow.batches).toBe(1);
  return shadow.condition?.severity;
}

test.each([
  ['the RICH', richWork],
  ['the telescope', telescopeWork],
  ['a dense beam', denseTelescopeWork],
  ['the VELO', veloWork],
])('f32 against f64 raises no alarm in %s', async (_, work) => {
  expect(await verdictOn(work())).toBeUndefined();
});

test.each([
  ['rings that are 2 mm off', richWork, ['bitcast<u32>(ring[field])', 'bitcast<u32>(ring[field] + 2.0)']],
  ['a wrong condition', richWork, ['(u32(muv3) << FLAG_MUV3)', '(u32(!muv3) << FLAG_MUV3)']],
  [
    'telescope tracks that are 5 µm off',
    telescopeWork,
    ['= track_state();', '= track_state() + vec4f(0.005, 0, 0, 0);'],
  ],
  ['VELO tracks that are 50 µm off', veloWork, ['bitcast<u32>(origin.x)', 'bitcast<u32>(origin.x + 0.05)']],
])('a GPU that returns the right counts but %s raises the alarm', async (_, work, fault) => {
  expect(await verdictOn(work(), fault)).toBe('error');
});
