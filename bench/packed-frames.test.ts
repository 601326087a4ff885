import { expect, test } from 'vitest';
import { testBackend } from '../main/pipelines/hit-count/hit-count.fixture.js';
import type { GpuBackend } from '../main/dataplane/backends/gpu/gpu-backend.js';
import { packedFramesPipeline, PLANE_Z_MM, RESULT } from './packed-frames.js';

test.each([32, 128])('in workgroups of %i, a slope cut passes over the straightest combination', async (lanes) => {
  // Each plane's hit 5 is on a steep line, hit 2 nearly on a flat one, and the rest far off either.
  const hitOf = (zMm, plane, hit) =>
    hit === 5 ? [Math.round(zMm / 2), 9] : hit === 2 ? [200 + 3 * (plane % 2), 100] : [150, 30 + 200 * (plane % 2)];
  const frame = PLANE_Z_MM.flatMap((zMm, plane) => [0, 1, 2, 3, 4, 5, 6, 7].flatMap((hit) => hitOf(zMm, plane, hit)));
  const input = Uint32Array.from([1, 0, ...new Uint32Array(Uint8Array.from(frame).buffer)]);
  const backend = (await testBackend('gpu')) as GpuBackend;
  backend.workgroupSize = lanes;
  const bestWithin = async (maxSlope) => {
    const program = packedFramesPipeline.createGpuProgram();
    program.code = program.code.replace('0.0, 1.0);', `0.0, ${maxSlope});`);
    await backend.load({ ...packedFramesPipeline, createGpuProgram: () => program }, new Float64Array(0));
    const results = new Uint32Array(RESULT.size);
    await backend.run({ input, scratchWords: 0, results });
    return results[RESULT.serial];
  };
  expect(await bestWithin(0.1)).toBe(0o5555);
  expect(await bestWithin(0.01)).toBe(0o2222);
});
