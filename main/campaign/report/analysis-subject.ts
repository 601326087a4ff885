import { unplacedNotes } from '../../../common/planes/alignment-text.js';
import type { AnalysisSnapshot, AnalysisSource } from '../../../common/review/analysis.js';
import { isWeighty } from '../../../common/review/notes.js';
import { inputPathsOf, modeText } from '../../../common/review/origin.js';
import { counted, formatCount } from '../../../common/text/format.js';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import { listed } from '../../../common/text/listed.js';
import { settingParameters } from '../../analysis/analysis-settings.js';
import type { StoredResult, StoredResults } from '../review/stored-results.js';
import type { Connection } from '../store/connection.js';
import { acceptedAlignment } from './accepted-alignment.js';
import { alignmentText, fittedTable } from './conditions.js';
import { facts, headed, paragraph } from './page.js';
import { dataWarnings, runFacts, runHistory, setupOf } from './run-subject.js';
import type { Subject } from './subject.js';
import { utcText } from './words.js';

const MAX_FILES = 24;
const MAX_NOTES = 100;

const assignments = (values: object = {}): string =>
  Object.entries(values)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}`)
    .join(', ');

function inputText(source: AnalysisSource): string {
  if (source.kind !== 'simulation') return listed(inputPathsOf(source), MAX_FILES, '\n');
  const { events, particles, seed, settings } = source;
  const amount = events
    ? counted(events, 'simulated event', formatCount)
    : `${formatCount(particles)} simulated particles`;
  return `${amount}, ${assignments({ seed, ...settings })}`;
}

function warningsOf({ phase, alignment, alarms, notes, damage = [] }: AnalysisSnapshot): string[] {
  return [
    ...(phase === 'stopped' ? ['The analysis was stopped early, so its results are of a part of the data.'] : []),
    ...(alignment?.status === 'failed' ? [`The alignment failed. ${alignment.reason ?? ''}`] : []),
    ...unplacedNotes(alignment?.planes ?? []),
    ...alarms.map(({ what }) => what),
    ...damage,
    ...notes.filter(isWeighty).slice(0, MAX_NOTES),
  ];
}

export function analysisSubject(database: Connection, stored: StoredResults, result: StoredResult): Subject {
  const { id, request, snapshot, startedAtMs, softwareVersion } = stored.analysis(result.number);
  const { source } = request;
  const { phase, trigger, alignment, geometry, notes, elapsedS } = snapshot;
  const reanalysis = stored.reanalysisOf(id);
  const record = reanalysis && stored.run(reanalysis.run);
  const ofRun = reanalysis && `run ${reanalysis.run}, ${reanalysis.description}`;
  const isAsRecorded = record && source.kind === 'run' && !source.geometry;
  const accepted = isAsRecorded ? acceptedAlignment(database, record.setupVersion) : undefined;
  const unaligned = accepted?.text ?? 'none in this analysis: the geometry is as given';
  return {
    marks: [
      ...(phase === 'stopped' ? ['stopped early'] : []),
      ...(source.kind === 'run' && source.unbiasedOnly ? ['unbiased sample'] : []),
    ],
    subtitle: `${ofRun ? `${ofRun}, ` : ''}analysed ${utcText(startedAtMs)}`,
    warnings: [...(record ? dataWarnings(database, record) : []), ...warningsOf(snapshot)],
    settings: settingParameters(result.pipeline, source.kind, result.settings).map(({ info }) => info),
    setup: record ? setupOf(database, record) : null,
    sources: record?.acquisition?.sources ?? [],
    accounts: trigger?.accounts ?? [],
    provenance: [
      ...facts({
        Analysis: `${id}, ${modeText(snapshot)}, ${phase} after ${elapsedS.toFixed(1)} s`,
        Started: utcText(startedAtMs),
        Input: inputText(source),
        'Read with': source.kind === 'files' && assignments(source.reading),
        'Re-analysis of': ofRun,
        Alignment: alignment ? alignmentText(alignment) : geometry && unaligned,
        'Back end': trigger && describeBackend(trigger.backend),
        'Analysed with': `Beamdesk ${softwareVersion}`,
        ...(record && runFacts(database, record)),
      }),
      ...fittedTable(alignment ?? accepted?.report),
    ],
    history: [
      ...headed('Notes on the input', notes.length > 0 ? paragraph(listed(notes, MAX_NOTES, '\n')) : []),
      ...(record ? runHistory(database, record) : []),
    ],
  };
}
