import { basename } from 'node:path';
import type { Command } from 'commander';
import type { AnalysisSource } from '../../../common/review/analysis.js';
import type { AnalysisListing } from '../../campaign/store/analysis-store.js';
import { withCampaign } from '../engine/campaign.js';
import { optionsOf } from '../options/options.js';
import { formatCount, formatTable, printResult } from '../terminal/output.js';
import { addRemoveAnalyses } from './remove-analyses.js';

function sourceText(source: AnalysisSource): string {
  if (source.kind === 'run') return source.run === undefined ? basename(source.rawPath) : `run ${source.run}`;
  if (source.kind === 'simulation') {
    const { events, particles } = source;
    return `simulation of ${formatCount(events ?? particles)} ${events === undefined ? 'particles' : 'events'}`;
  }
  const [first, ...others] = source.hitPaths;
  return basename(first) + (others.length > 0 ? ` and ${others.length} more` : '');
}

function asJson(analysis: AnalysisListing): object {
  const { id, status, pipeline, settings, events, tracks, backend, source } = analysis;
  // An engine of an older release that is still running gives no marks.
  const { startedAtMs, endedAtMs, softwareVersion, marks = [] } = analysis;
  return {
    id,
    status,
    started_at: new Date(startedAtMs).toISOString(),
    ended_at: endedAtMs === null ? null : new Date(endedAtMs).toISOString(),
    software_version: softwareVersion,
    source: source.kind,
    geometry: source.kind === 'files' ? (source.geometryPath ?? null) : null,
    files: source.kind === 'files' ? source.hitPaths : [],
    backend,
    gpu_api: analysis.gpuApi,
    tracks,
    pipeline,
    settings,
    events,
    marks,
  };
}

function asText(analyses: AnalysisListing[]): string {
  if (analyses.length === 0) return 'This campaign has no analyses yet.';
  const rows = analyses.map(
    ({ id, startedAtMs, status, pipeline, backend, gpuApi, events, tracks, source, settings, marks = [] }) => [
      String(id),
      new Date(startedAtMs).toISOString().slice(0, 19).replace('T', ' '),
      [status, ...marks].join(', '),
      pipeline ?? '',
      gpuApi ? `gpu (${gpuApi})` : (backend ?? ''),
      events === null ? 'no data' : formatCount(events),
      tracks === null ? '' : formatCount(tracks),
      sourceText(source),
      settings,
    ],
  );
  const heading = ['Id', 'Started (UTC)', 'Status', 'Pipeline', 'Back end', 'Events', 'Tracks', 'Source', 'Settings'];
  return formatTable([heading, ...rows], [1, 2, 3, 4, 7, 8]);
}

export function addAnalyses(program: Command): void {
  const command = program
    .command('analyses')
    .description("list the campaign's analyses, newest first")
    .action(async () => {
      const options = optionsOf(command);
      const analyses = await withCampaign(options.data, (campaign) => campaign.list());
      printResult(options, analyses.map(asJson), () => asText(analyses));
    });
  addRemoveAnalyses(command);
}
