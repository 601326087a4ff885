import { formsTracks, NO_TRACKS_REASON, type Plane } from '../../../../../common/geometry/geometry.js';
import { withEta, withValidEta } from '../../../../../common/geometry/plane-constants.js';
import type { AlignmentMethod, AlignmentReport, EtaChoice } from '../../../../../common/planes/alignment.js';
import { counted, formatCount } from '../../../../../common/text/format.js';
import type { TelescopeSetup } from '../../model.js';
import { type AxisMatch, type EtaVerdict, judgeEta, MIN_ETA_CLUSTERS } from './judge.js';
import { etaMatchesOf } from './matches.js';

export interface EtaTask {
  setup: TelescopeSetup;
  /** The hit packets that the fit has seen. */
  packets: () => Iterable<Uint8Array>;
  method: AlignmentMethod;
  eta?: EtaChoice;
}

const AXES = ['x', 'y'];

/** The data speak neither for a curve nor against one. */
const isSilent = ({ outcome }: EtaVerdict): boolean => outcome === 'too-few' || outcome === 'too-wide';

function noteOn(verdict: EtaVerdict, { name, pitchMm, eta }: Plane, axis: number): string {
  const subject = `η of "${name}" in ${AXES[axis]}`;
  const clusters = `${counted(verdict.clusters, 'matched cluster', formatCount)} two pixels wide`;
  const hadCurve = Boolean(eta?.[axis].length);
  if (isSilent(verdict)) {
    const reason = verdict.outcome === 'too-few' ? `it takes ${MIN_ETA_CLUSTERS}` : 'the residuals exceed half a pixel';
    const kept = hadCurve ? ' The earlier curve stays.' : '';
    return `No ${subject} is learnt from ${clusters}, since ${reason}.${kept} If the planes are not aligned, align them too.`;
  }
  const dropped = hadCurve ? ' The earlier curve is dropped.' : '';
  if (!('curve' in verdict)) return `No ${subject}: its pixels have equal charges, as with a binary readout.${dropped}`;
  const { rmsBefore, rmsAfter } = verdict;
  const [before, after] = [rmsBefore, rmsAfter].map((rms) => `${(1000 * rms * pitchMm[axis]).toFixed(2)} µm`);
  if (verdict.outcome === 'learnt') {
    const share = `${(100 * (1 - rmsAfter / rmsBefore)).toFixed(1)} %`;
    return `${subject}, from ${clusters}, narrows the core of the residual from ${before} to ${after} RMS, by ${share}.`;
  }
  return `No ${subject}: a curve from ${clusters} gains nothing certain on the residual of ${before}.${dropped}`;
}

function withLearntCurves(plane: Plane, axes: AxisMatch[][], notes: string[]): Plane {
  const [x, y] = axes.map((matches, axis) => {
    const verdict = judgeEta(matches);
    notes.push(noteOn(verdict, plane, axis));
    if (verdict.outcome === 'learnt') return verdict.curve;
    return isSilent(verdict) ? (plane.eta?.[axis] ?? []) : [];
  });
  return withEta(plane, [x, y]);
}

function finished(report: AlignmentReport, { setup, packets, eta }: EtaTask): AlignmentReport {
  const notes = [...report.notes];
  // A curve that is about to be replaced needs no word.
  let planes = report.after.planes.map((plane, at) => withValidEta(report.before.planes[at], plane, eta ? [] : notes));
  if (!eta) {
    for (const { name } of planes.filter((plane) => plane.isDut && plane.eta))
      notes.push(`"${name}" keeps its η correction. Learn it anew if its threshold or bias has changed.`);
  } else if (!formsTracks(planes)) notes.push(`No η is learnt, since ${NO_TRACKS_REASON}.`);
  else if (!planes.some(({ isDut }) => isDut)) notes.push('No η is learnt, since no plane has the role "dut".');
  else {
    const settings = report.onlyEta ? setup.settings : { ...setup.settings, misalignmentUm: 0 };
    const matches = etaMatchesOf({ ...setup, settings, geometry: { ...report.after, planes } }, packets());
    planes = planes.map((plane, at) => (plane.isDut ? withLearntCurves(plane, matches.get(at)!, notes) : plane));
  }
  return { ...report, notes, after: { ...report.after, planes } };
}

/**
 * The reports of a fit, whose last one has the DUTs' η curves: those learnt now, or the earlier ones that still hold.
 * If only η is asked for, the fit is never begun.
 */
export function* withEtaStep(fit: Iterable<AlignmentReport>, task: EtaTask): Generator<AlignmentReport> {
  const { setup, method, eta } = task;
  const before = setup.geometry;
  const blank = { method, notes: [], hotPixels: before.planes.map(() => 0), iterations: [], before, after: before };
  const reports: Iterable<AlignmentReport> = eta === 'only' ? [{ ...blank, status: 'converged', onlyEta: true }] : fit;
  for (const report of reports) yield report.status === 'converged' ? finished(report, task) : report;
}
