import { tuningSummary } from '../../../common/procedures/tuning-report.js';
import {
  maskLimitHzOf,
  noisyPixels,
  type Thresholds,
  type Tuning,
  type TuningHeader,
} from '../../../common/procedures/tuning.js';
import { formatTable } from '../terminal/output.js';

const thresholdsJson = ({ threshold, noise, fitted, failed }: Thresholds): object => ({
  ...{ threshold_v: threshold.meanV, dispersion_v: threshold.rmsV, noise_v: noise.meanV, fitted, failed },
});

function resultJson(tuning: Tuning): object | null {
  const { result } = tuning;
  switch (result?.kind) {
    case undefined:
      return null;
    case 'noise': {
      const { columns, hits, exposureS } = result;
      const noisy = noisyPixels(result, maskLimitHzOf(tuning) ?? 0);
      const place = (pixel: number): object => ({ column: pixel % columns, row: Math.floor(pixel / columns) });
      return {
        exposure_s: exposureS,
        noisy: noisy.map((pixel) => ({ ...place(pixel), rate_hz: hits[pixel]! / exposureS })),
      };
    }
    case 's-curves':
      return { ...thresholdsJson(result), collecting_s: result.collectingS, fitting_s: result.fittingS };
    case 'trim': {
      const { before, after, targetV, noiseHz, changes } = result;
      return {
        before: thresholdsJson(before),
        after: thresholdsJson(after),
        target_v: targetV,
        noise_hz: noiseHz,
        changes,
      };
    }
    case 'iv': {
      const points = result.points.map(({ voltageV, currentA }) => ({ voltage_v: voltageV, current_a: currentA }));
      return { points, end: result.end, compliance_a: result.complianceA };
    }
    case 'timing':
      return {
        planes: result.planes.map(({ name, offsetNs, peak }) => ({
          ...{ name, offset_ns: offsetNs, peak_ns: peak?.meanNs ?? null, sigma_ns: peak?.sigmaNs ?? null },
          proposed_offset_ns: peak?.proposedOffsetNs ?? null,
        })),
      };
  }
}

/** An entry of `tunings --json`. Scripts depend on it: add keys, change none. */
export function tuningListingJson({
  id,
  request,
  status,
  problem,
  mode,
  plane,
  serial,
  runs,
  accepted,
}: TuningHeader): object {
  return { tuning: id, kind: request.kind, status, problem, mode, plane, serial, runs, accepted: accepted !== null };
}

export const tuningJson = (tuning: Tuning): object => ({ ...tuningListingJson(tuning), result: resultJson(tuning) });

export function tuningText(tuning: Tuning): string {
  const { id, mode, title, status, problem, accepted, request } = tuning;
  const proposes = status === 'complete' && ['noise', 'trim', 'timing'].includes(request.kind);
  const next = accepted
    ? `${accepted.by} has accepted it. "beamdesk tunings roll-back ${id}" takes that back.`
    : `The setup is unchanged. "beamdesk tunings accept ${id}" applies the result.`;
  const heading = `Tuning ${id} (${mode}, ${title}): ${status}. ${problem ?? ''}`.trim();
  return [heading, ...tuningSummary(tuning), ...(proposes ? [next] : [])].join('\n');
}

export function tuningsText(tunings: readonly TuningHeader[]): string {
  if (tunings.length === 0) return 'This campaign has no tunings yet.';
  const rows = tunings.map(({ id, startedAtMs, status, accepted, title, serial }) => [
    String(id),
    new Date(startedAtMs).toISOString().slice(0, 19).replace('T', ' '),
    accepted ? 'accepted' : status,
    title,
    serial ?? '',
  ]);
  return formatTable([['Tuning', 'Started (UTC)', 'Status', 'Title', 'Serial'], ...rows], [1, 2, 3, 4]);
}
