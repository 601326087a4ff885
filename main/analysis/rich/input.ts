import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { FilesSource } from '../../../common/review/analysis.js';
import { MAX_HITS, MAX_RINGS, type RichEventResult, type RichSettings } from '../../../common/rich/rich.js';
import type { RunFigure } from '../../../common/runs/figures.js';
import { InputError } from '../../../common/text/errors.js';
import { readChannelMap } from '../../formats/na62/channel-map.js';
import { type FileEvent, openRichFile, type RichFile, type RichFormat } from '../../formats/na62/open-rich-file.js';
import type { Conditions } from '../../pipelines/pixel-planes.js';
import { eventPackets } from '../../pipelines/rich/building/event-packet.js';
import { eventCount } from '../../pipelines/rich/building/event-reader.js';
import { richMonitoring } from '../../pipelines/rich/live/monitoring.js';
import { checkRadii, richPipeline, type RichSetup } from '../../pipelines/rich/pipeline.js';
import { detailedResults } from '../../pipelines/rich/results.js';
import type { AnalysisInput, AnalysisPass, PassOptions } from '../analysis-input.js';
import { FileTally, type RichFileSummary } from './file-tally.js';

function resultNotes({ conditions, hits, ringHits }: RichFileSummary, settings: RichSettings): string[] {
  const flagged = (count: number, limit: string): string[] =>
    count > 0
      ? [
          `Events with more than ${limit}: ${count.toLocaleString('en-US')}. They are flagged, and their rings incomplete.`,
        ]
      : [];
  const range = `${settings.minRadiusMm} to ${settings.maxRadiusMm} mm`;
  const share = Math.round((100 * ringHits) / hits);
  const remedy = 'Check the units, the channel map and the range of radii.';
  return [
    ...flagged(conditions.tooManyHits, `${MAX_HITS} hits`),
    ...flagged(conditions.tooManyRings, `${MAX_RINGS} rings`),
    ...flagged(conditions.tooMuchWork, `${settings.maxWork} units of work (max_work)`),
    ...(ringHits < hits / 2 ? [`Only ${share} % of the hits lie on rings of ${range}. ${remedy}`] : []),
  ];
}

/** Only MGP packets hold what the CHOD and the MUV3 saw. */
function withoutLevel0(figure: RunFigure): RunFigure {
  const isUnmeasured = ['chod', 'muv3', 'level0'].some((flag) => figure.id === `condition.${flag}`);
  return isUnmeasured ? { ...figure, value: null, interval: undefined } : figure;
}

/** The events of one file. `onEvent` is told of each result, in the file's order. */
export class RichInput implements AnalysisInput {
  readonly pipeline = 'rich';
  readonly format: RichFormat;
  readonly notes: string[];
  readonly marks: string[];
  /** Of the last pass. */
  tally = new FileTally();
  private readonly file: RichFile;
  private readonly setup: RichSetup;

  constructor(
    { hitPaths, geometryPath }: Omit<FilesSource, 'kind'>,
    settings: RichSettings,
    private readonly onEvent?: (event: FileEvent, index: number, result: RichEventResult) => void,
  ) {
    checkRadii(settings);
    this.setup = { settings, channelMap: geometryPath === undefined ? undefined : readChannelMap(geometryPath) };
    this.file = openRichFile(onlyFileOf(hitPaths));
    this.format = this.file.format;
    this.notes = this.file.notes;
    this.marks = this.format !== 'csv' && geometryPath === undefined ? ['no channel map'] : [];
  }

  conditions(): Conditions {
    return { settings: this.setup.settings };
  }

  createPass({ onProgress }: PassOptions): AnalysisPass {
    const { file, setup } = this;
    const tally = (this.tally = new FileTally());
    const waiting = new Map<number, FileEvent>();
    function* events(): Generator<FileEvent, void> {
      let read = 0;
      for (const event of file.events) {
        waiting.set(read++, event);
        yield event;
      }
    }
    const onResults = (input: Uint32Array, results: Uint32Array): void => {
      for (const result of detailedResults(results, eventCount(input))) {
        const index = tally.events;
        const event = waiting.get(index)!;
        waiting.delete(index);
        tally.add(event, result);
        this.onEvent?.(event, index, result);
      }
      onProgress?.(tally.events / file.events.length);
    };
    const monitoring = richMonitoring(setup);
    const figures = (histograms: HistogramSet): RunFigure[] =>
      monitoring.figures(histograms, null).map((figure) => (file.format === 'mgp' ? figure : withoutLevel0(figure)));
    const pipeline = { ...richPipeline(setup), ...monitoring, figures };
    const closingNotes = (histograms: HistogramSet): string[] => resultNotes(tally.summary(histograms), setup.settings);
    return {
      pipeline,
      source: eventPackets(events()),
      last: pipeline,
      settings: setup.settings,
      onResults,
      closingNotes,
    };
  }
}

export function onlyFileOf([path, other]: string[]): string {
  if (other === undefined) return path;
  throw new InputError(other, 'an analysis of RICH events reads one file', 'Open them one after another');
}
