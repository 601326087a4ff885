import type { DutResults, DutSummary, Measured, SpectrumSummary } from '../../../common/planes/dut-summary.js';
import { clopperPearson } from '../../../common/statistics/clopper-pearson.js';

const valueOf = (measured: Measured | null): number | null => measured?.value ?? null;
const errorOf = (measured: Measured | null): number | null => measured?.error ?? null;

function spectrumJson({ mean, fit }: SpectrumSummary): object {
  return {
    mpv: fit?.mpv ?? null,
    mpv_error: fit?.mpvError ?? null,
    width: fit?.width ?? null,
    sigma: fit?.sigma ?? null,
    peak: fit?.peak ?? null,
    chi2_per_ndf: fit?.chi2PerNdf ?? null,
    mean,
  };
}

function resultsJson({ clusterSize, charge, resolution, timing }: DutResults): object {
  return {
    cluster_size: clusterSize && { mean: clusterSize.value, error: clusterSize.error },
    charge: charge && { ...spectrumJson(charge.cluster), unit: charge.unit, seed: spectrumJson(charge.seed) },
    resolution_um: resolution && {
      residual: resolution.map(({ residualUm }) => residualUm.value),
      residual_error: resolution.map(({ residualUm }) => residualUm.error),
      pointing: resolution.map(({ pointingUm }) => pointingUm.value),
      pointing_error: resolution.map(({ pointingUm }) => pointingUm.error),
      expected_pointing: resolution.map(({ expectedPointingUm }) => expectedPointingUm),
      intrinsic: resolution.map(({ intrinsicUm }) => valueOf(intrinsicUm)),
      intrinsic_error: resolution.map(({ intrinsicUm }) => errorOf(intrinsicUm)),
      by_width: resolution[0].byWidth.map((_, at) => ({
        width: at + 1,
        clusters: resolution.map(({ byWidth }) => byWidth[at].clusters),
        residual: resolution.map(({ byWidth }) => byWidth[at].residualUm),
      })),
    },
    timing_ns: timing && {
      mean: timing.meanNs,
      rms: timing.rmsNs,
      sigma: timing.sigmaNs,
      corrected_sigma: timing.correctedSigmaNs,
      reference: timing.referenceNs,
      resolution: valueOf(timing.resolutionNs),
      resolution_error: errorOf(timing.resolutionNs),
      corrected_resolution: valueOf(timing.correctedResolutionNs),
      corrected_resolution_error: errorOf(timing.correctedResolutionNs),
      row_spread: timing.rowSpreadNs,
    },
  };
}

/** The keys that a DUT adds to its plane's JSON. */
export function dutJson(dut: DutSummary): object {
  const { regions, fakeHits } = dut;
  return {
    ...resultsJson(dut),
    fake_hits: fakeHits && {
      rate: fakeHits.value,
      per: fakeHits.per,
      interval: fakeHits.interval,
      is_upper_limit: fakeHits.isUpperLimit,
      hits: fakeHits.hits,
      pixels: fakeHits.pixels,
      exposure: fakeHits.exposure,
    },
    required_plane: dut.requiredPlane,
    unconfirmed_tracks: dut.unconfirmedTracks,
    eta_corrected: dut.hasEtaCorrection,
    hints: dut.hints,
    regions: regions.map((region) => {
      const { name, matched, total } = region;
      const interval = clopperPearson(Math.min(matched, total), total) ?? [null, null];
      return { name, efficiency: { matched, total, interval }, ...resultsJson(region) };
    }),
  };
}
