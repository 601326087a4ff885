import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { DutSummary } from '../../../common/planes/dut-summary.js';
import type { PointResult } from '../../../common/procedures/scans.js';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import { telescopeSettingsOf } from '../../../common/telescope/telescope.js';
import type { Setup } from '../../../common/setup/setup.js';
import { correctedEfficiency } from '../../../common/statistics/corrected-efficiency.js';
import { countRate } from '../../../common/statistics/poisson.js';
import { formatNumber } from '../../../common/text/format.js';
import type { PlaneResults } from '../plane-results.js';
import { BEAM_PARTICLES } from '../watch/particle-count.js';
import { particlesOf } from './alarms/counters.js';
import { QUIET } from './building/quiet-hits.js';

function efficiencyOf({ summary }: AcquisitionStatus, plane: string): PointResult['efficiency'] {
  const counts = summary?.planes.find(({ name }) => name === plane)?.efficiency;
  const estimate = counts && correctedEfficiency(counts);
  return estimate ? { total: counts.total, matched: counts.matched, accidental: counts.accidental, ...estimate } : null;
}

function cutsOf({ summary }: AcquisitionStatus, plane: string, setup: Setup): string | null {
  const found = summary?.planes.find(({ name }) => name === plane);
  if (!found) return null;
  const [match, edge] = [found.efficiency.matchUm, found.efficiency.edgeUm].map((pair) =>
    pair.map((sizeUm) => formatNumber(sizeUm)).join(' × '),
  );
  const window = summary!.detectorTimeS === null ? '' : ` · window ${telescopeSettingsOf(setup).timeWindowNs} ns`;
  const required = found.dut?.requiredPlane ? ` · tracks matched on ${found.dut.requiredPlane}` : '';
  return `match ±${match} µm · edge cut ${edge} µm${window}${required} · ${found.maskedPixels} masked pixels left out`;
}

function noiseOf(histograms: HistogramSet | null, plane: string, pixels: number): PointResult['noise'] {
  const bins = histograms?.find(`quiet-hits/${plane}`)?.bins;
  if (!bins || bins[QUIET.exposureNs] === 0 || pixels === 0) return null;
  const [hits, exposureS] = [bins[QUIET.hits], bins[QUIET.exposureNs] / 1e9];
  return { hits, pixels, exposureS, ...countRate(hits, pixels * exposureS) };
}

/** For a readout that cannot tell when there is no particle. */
function fakeHitsOf(dut: DutSummary | undefined): PointResult['noise'] {
  if (!dut?.fakeHits) return null;
  const { exposure, ...rest } = dut.fakeHits;
  return { ...rest, exposureS: exposure };
}

/** The times of lost or dropped packets are left out of an efficiency. Those of late hits are not known. */
function hasLateHits({ trigger }: AcquisitionStatus): boolean {
  return trigger?.accounts.some(({ dropped }) => dropped['too late'] > 0) ?? false;
}

function doubtOf(status: AcquisitionStatus, dut: DutSummary | undefined): string | null {
  if (hasLateHits(status)) return 'Hits came too late for the reconstruction, so efficiency and noise may read low.';
  return dut?.looksOutOfTime ? dut.hints[0] : null;
}

export const telescopePlaneResults: PlaneResults = {
  hitMapId: (plane) => `hit-map/${plane}`,
  measure({ setup, plane, pixels, status, histograms }) {
    const dut = status.summary?.planes.find(({ name }) => name === plane)?.dut;
    return {
      efficiency: efficiencyOf(status, plane),
      noise: noiseOf(histograms, plane, pixels) ?? fakeHitsOf(dut),
      cuts: cutsOf(status, plane, setup),
      doubt: doubtOf(status, dut),
      // So many convince the watchdog too, which looks less often.
      hasSeenBeam: particlesOf(status) >= BEAM_PARTICLES,
    };
  },
};
