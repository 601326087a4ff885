import type { AcquisitionStatus } from '../runs/acquisition.js';
import type { AnalysisSnapshot, AnalysisSource, Recording } from './analysis.js';
import { formatPercent } from '../text/format.js';
import { flagsText } from '../runs/run-labels.js';
import { ANALYSED_SHARE_FIGURE, analysedShare } from '../runs/sampling.js';
import { figureValue } from '../runs/figures.js';

/** These flags tell of the run's entry or of its online analysis, not of its data. */
const NOT_OF_THE_DATA = ['rebuilt', 'raw-missing', 'sampled'];

function marksOf({ status, flags }: Partial<Recording>, share: number): string[] {
  return [
    share < 1 ? `${formatPercent(share)} sample` : '',
    status === 'incomplete' || status === 'interrupted' ? status : '',
    flagsText((flags ?? []).filter((flag) => !NOT_OF_THE_DATA.includes(flag))),
  ].filter(Boolean);
}

/** What a run's numbers were made from, for every plot and export of them: `SIMULATION, 4.2 % sample, link gap`. */
export function runOrigin(
  run: Pick<Recording, 'mode'> & Partial<Recording>,
  acquisition: AcquisitionStatus | null,
): string {
  return [run.mode, ...marksOf(run, acquisition ? analysedShare(acquisition) : 1)].join(', ');
}

export const isSimulated = ({ mode, recording }: AnalysisSnapshot): boolean =>
  (recording?.mode ?? mode) === 'SIMULATION';

export function modeText(snapshot: AnalysisSnapshot): string {
  return snapshot.mode === 'REPLAY' && isSimulated(snapshot) ? 'REPLAY of a SIMULATION' : snapshot.mode;
}

/** Likewise of an analysis, which keeps the marks of the run that it reads. */
export function analysisOrigin(snapshot: AnalysisSnapshot): string {
  const percent = figureValue(snapshot.figures, ANALYSED_SHARE_FIGURE) ?? 100;
  return [modeText(snapshot), ...marksOf(snapshot.recording ?? {}, percent / 100), ...(snapshot.marks ?? [])].join(
    ', ',
  );
}

export function inputPathsOf(source: AnalysisSource): string[] {
  if (source.kind === 'run') return [source.rawPath];
  if (source.kind === 'simulation') return [];
  return [source.geometryPath ?? [], source.decoderPaths ?? [], source.hitPaths].flat();
}
