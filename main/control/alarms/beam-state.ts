import type { Vitals } from '../../../common/alarms/alarms.js';
import { sum } from '../../../common/statistics/sum.js';
import type { History } from '../../pipelines/watch/history.js';
import { BEAM_PARTICLES, type BeamCounter, type ParticleCount } from '../../pipelines/watch/particle-count.js';

const BEAM_WINDOW_MS = 1500;

export function beamState(
  history: History,
  { tallies }: ParticleCount,
  { reconstructed }: BeamCounter,
): Vitals['beam'] {
  if (reconstructed && history.rise(BEAM_WINDOW_MS, reconstructed) >= BEAM_PARTICLES) return 'on';
  const recent = tallies.filter(({ toMs }) => toMs > history.now.atMs - BEAM_WINDOW_MS);
  if (sum(recent.map(({ particles }) => particles)) >= BEAM_PARTICLES) return 'on';
  return recent.length > 0 && history.ago(BEAM_WINDOW_MS) ? 'off' : 'unknown';
}
