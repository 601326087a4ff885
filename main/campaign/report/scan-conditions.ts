import { parameterText } from '../../../common/parameters/parameter-text.js';
import { type PointEnd, reanalysisText, resultsOf, type Scan } from '../../../common/procedures/scans.js';
import type { RunRecord } from '../../../common/runs/runs.js';
import { geometryOf } from '../../../common/setup/setup.js';
import { formatCount } from '../../../common/text/format.js';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import { listed } from '../../../common/text/listed.js';
import { settingParameters } from '../../analysis/analysis-settings.js';
import { reanalysedRun } from '../review/reanalysed-scan.js';
import type { StoredResults } from '../review/stored-results.js';
import type { Connection } from '../store/connection.js';
import { RunStore } from '../store/run-store.js';
import { acceptedAlignment } from './accepted-alignment.js';
import { geometryTable, setupTable } from './conditions.js';
import { planeCuts, settingsTable } from './cuts.js';
import { facts, headed, type Html, paragraph, remark, type Section, table, warnings } from './page.js';
import { alarmBlocks, noteBlocks, setupOf, taggingOf } from './run-subject.js';
import { utcText } from './words.js';

const MAX_LISTED = 60;

function endText({ durationS, tracks, events, precision }: PointEnd): string {
  return [
    durationS && `${durationS} s with beam`,
    tracks && `${formatCount(tracks)} tracks`,
    events && `${formatCount(events)} events`,
    precision && `an efficiency's error of ${parameterText(Number((100 * precision).toPrecision(6)))} %`,
  ]
    .filter(Boolean)
    .join(', or ');
}

const distinct = (texts: (string | null | undefined)[]): string[] => [...new Set(texts.flatMap((text) => text || []))];

function provenanceOf(database: Connection, scan: Scan, runs: RunRecord[]): Html[] {
  const { id, mode, status, author, createdAtMs, axes, plane, request, points } = scan;
  const ofRuns = (text: (record: RunRecord) => string | null | undefined, separator = ', '): string =>
    listed(distinct(runs.map(text)), MAX_LISTED, separator);
  const valuesOf = ({ values, unit }: Scan['axes'][number]): string =>
    listed(
      values.map((value) => parameterText(value, unit)),
      MAX_LISTED,
    );
  return facts({
    Scan: `${id}, ${mode}, ${status}`,
    Added: `${utcText(createdAtMs)} by ${author}`,
    ...Object.fromEntries(axes.map((axis) => [`Values of ${axis.path}`, valuesOf(axis)])),
    'Measured plane': plane,
    'A point ends after': endText(request.end),
    'Settling time': request.settleS > 0 && `${request.settleS} s`,
    Taken: runs.length > 0 && `${utcText(runs[0].startedAtMs)} to ${utcText(endOf(runs))}`,
    Runs: ofRuns(({ run }) => String(run)),
    'Runs that were cut short or retaken': listed(
      points.flatMap(({ earlierRuns }) => earlierRuns.map(String)),
      MAX_LISTED,
    ),
    'Raw files': ofRuns(({ files }) => files.join(', ')),
    Setup: scan.setupName,
    "The setup's versions": ofRuns(({ setupVersion }) => String(setupVersion)),
    'Re-analysis': reanalysisText(scan),
    [`Alignment at the first point${reanalysisText(scan) && ', as taken'}`]:
      runs.length > 0 && acceptedAlignment(database, runs[0].setupVersion)?.text,
    'Back end': ofRuns(({ acquisition }) => acquisition?.trigger && describeBackend(acquisition.trigger.backend)),
    'Taken with': ofRuns(({ softwareVersion }) => `Beamdesk ${softwareVersion}`),
  });
}

const endOf = (runs: RunRecord[]): number => runs.at(-1)!.endedAtMs ?? runs.at(-1)!.startedAtMs;

function historyOf(database: Connection, { plane }: Scan, runs: RunRecord[]): Html[] {
  if (runs.length === 0) return [];
  const hints = runs.flatMap(({ run, acquisition }) => {
    const dut = acquisition?.summary?.planes.find(({ name }) => name === plane)?.dut;
    return dut?.hints.map((hint) => `Run ${run}: ${hint}`) ?? [];
  });
  const comments = runs.map(({ run }) => [String(run), taggingOf(database, run).comment]).filter(([, text]) => text);
  return [
    ...warnings(hints.slice(0, MAX_LISTED)),
    ...alarmBlocks(database, runs[0].startedAtMs, endOf(runs)),
    ...headed('Comments', table('facts', ['Run', 'Comment'], comments)),
    ...noteBlocks(
      database,
      runs.map(({ run }) => run),
    ),
  ];
}

/** The cuts, provenance and notes of a scan. Cuts and geometry are those of its first run. */
export function scanConditions(database: Connection, stored: StoredResults, scan: Scan): Section[] {
  const store = new RunStore(database);
  const results = resultsOf(scan);
  const reanalysed = new Map(
    results.flatMap(({ run, reanalysis }) => (reanalysis ? [[run, reanalysedRun(stored, run, reanalysis.id)]] : [])),
  );
  const runs = results
    .flatMap(({ run }) => reanalysed.get(run)?.record ?? store.get(run) ?? [])
    .sort((a, b) => a.run - b.run);
  const setupVersion = runs.at(0)?.setupVersion ?? scan.referenceVersion;
  const recorded = setupVersion === undefined ? undefined : setupOf(database, { setupVersion });
  const setup = reanalysed.get(runs.at(0)?.run ?? 0)?.setup ?? recorded;
  const summary = runs.at(0)?.acquisition?.summary;
  const varied = scan.axes.map(({ path }) => path);
  const settings = setup ? settingParameters(setup.pipeline.kind, 'run', setup.pipeline.settings) : [];
  const cuts = distinct(results.map((result) => result.cuts));
  const cutsByRun = results.map((result) => [String(result.run), result.cuts ?? '']);
  const history = historyOf(database, scan, runs);
  return [
    {
      title: 'Cuts',
      blocks: [
        ...(runs.length > 0 ? remark(`These are the cuts of the first run, ${runs[0].run}.`) : []),
        ...settingsTable(
          settings.map(({ info }) => info),
          varied,
        ),
        ...(summary ? planeCuts(summary, geometryOf(setup!)) : []),
        ...headed('Cuts that vary', cuts.length > 1 ? table('facts', ['Run', `Cuts of ${scan.plane}`], cutsByRun) : []),
      ],
    },
    {
      title: 'Provenance',
      blocks: [
        ...provenanceOf(database, scan, runs),
        ...headed('Geometry of the first run', summary ? geometryTable(summary, geometryOf(setup!)) : []),
        ...headed('Setup', setup ? setupTable(setup, varied) : []),
      ],
    },
    { title: 'Notes and alarms', blocks: history.length > 0 ? history : paragraph('None.') },
  ];
}
