import type { NoiseResult } from '../../../../common/procedures/tuning.js';
import { countPixels } from './pixel-counts.js';
import type { TuningSession } from '../../tuning.js';

export async function measureNoise(session: TuningSession, durationS: number): Promise<NoiseResult> {
  const { hits, exposureS } = await countPixels(session, await session.takeTimedRun(durationS));
  const { geometry, chipMask } = session.plane;
  const masked = new Set([...chipMask, ...geometry.maskedPixels]);
  const { columns, rows } = geometry;
  return {
    kind: 'noise',
    columns,
    rows,
    exposureS,
    hits: Array.from(hits, (count, pixel) => (masked.has(pixel) ? null : count)),
  };
}
