import { z } from 'zod';
import { givenConstantsSchema } from './given-constants.js';
import type { RunListing } from '../runs/runs.js';

export const RUN_TAGS = ['good', 'bad', 'test'] as const;
export type RunTag = (typeof RUN_TAGS)[number];

export const MAX_RUNS_LISTED = 1_000_000;

const run = z.int().min(1);
const quantityName = z.string().min(1).max(200);
const search = z.string().max(500).default('');

/** What is left out stays as it is; a null tag removes it. */
export const taggingSchema = z.strictObject({
  runs: z.array(run).min(1).max(100_000),
  tag: z.enum(RUN_TAGS).nullable().optional(),
  comment: z.string().trim().max(2000).optional(),
  /** The comment that the user has seen. If a run has another by now, nothing is changed. */
  replacesComment: z.string().max(2000).optional(),
});
export type Tagging = z.output<typeof taggingSchema>;

/** `reanalysed` takes a run's newest complete re-analysis, and its online results where it has none. */
export const resultsChoiceSchema = z.enum(['online', 'reanalysed']).default('online');
export type ResultsChoice = z.output<typeof resultsChoiceSchema>;

export const runSearchSchema = z.strictObject({
  search,
  /** A quantity, or `status`, `setup`, `tag` or `comment`. */
  sortBy: quantityName.default('run'),
  descending: z.boolean().default(true),
  /** Quantities whose values come with each row. */
  quantities: z.array(quantityName).max(20).default([]),
  /** Puts before these the results that the pipelines of the matching runs declare for the run table. */
  pipelineColumns: z.boolean().default(false),
  results: resultsChoiceSchema,
  offset: z.int().min(0).default(0),
  limit: z.int().min(1).max(MAX_RUNS_LISTED).default(100),
});
export type RunSearch = z.output<typeof runSearchSchema>;

export const runSeriesSchema = z.strictObject({
  search,
  x: quantityName.default('run'),
  y: quantityName,
  /** A curve for each of its values. */
  splitBy: quantityName.optional(),
  results: resultsChoiceSchema,
});
export type RunSeriesQuery = z.output<typeof runSeriesSchema>;

/** Something that every run may have a value of: a column of the table, a result or a setting. */
export interface Quantity {
  /** `tracks`, `dut.efficiency`, `dut.threshold`. */
  name: string;
  title: string;
  unit: string;
  kind: 'run' | 'result' | 'setting';
}

export type QuantityValue = number | string | null;

export interface RunRow extends RunListing {
  tag: RunTag | null;
  comment: string;
  /** The re-analysis that its results and settings are those of; null for the online ones. */
  reanalysis: { id: number; description: string } | null;
  /** Of the quantities asked for. */
  values: QuantityValue[];
  /** The 68.3 % interval of each value that has one. */
  intervals: ([number, number] | null)[];
}

export interface RunPoint {
  run: number;
  x: number;
  y: number;
  interval?: [number, number];
  split: QuantityValue;
  isBad: boolean;
  isUnaligned: boolean;
  isSimulated: boolean;
  /** Its results are the online ones, of a sample. */
  isSampled: boolean;
  /** The re-analysis that it is from. */
  analysis: number | null;
}

export const storedSourceSchema = z
  .string()
  .regex(/^(run|analysis)\/[1-9]\d{0,8}$/, 'Write the source as run/N or analysis/N');

/** Where a geometry or masks come from: `run/N`, `analysis/N`, `alignment/N`, `setup/N` or a Corryvreckan file. */
const origin = z.string().trim().min(1).max(4096);

export const reanalysisSchema = givenConstantsSchema.extend({
  run,
  geometryFrom: origin.optional(),
  /** Also `none`. Pixels that were switched off on the chip stay masked. */
  masksFrom: origin.optional(),
  /** Corryvreckan mask files by plane, in place of those planes' masks. */
  maskFiles: z.record(z.string(), origin).default({}),
  /** Of the setup's `pipeline` table: `{ path: 'pipeline.match_x', value: '200um' }`. */
  changes: z
    .array(z.strictObject({ path: z.string().min(1), value: z.string() }))
    .max(100)
    .default([]),
  /** Masks hot pixels and aligns on the run's own data first. */
  align: z.boolean().default(false),
  /** Learns the DUTs' η correction on them, after any alignment. */
  eta: z.boolean().optional(),
  unbiasedOnly: z.boolean().default(false),
});
export type Reanalysis = z.output<typeof reanalysisSchema>;

/** The description of a re-analysis that changes nothing. */
export const AS_RECORDED = 'as recorded';

/** The same re-analysis of several runs, one after another. */
export const reanalysesSchema = reanalysisSchema.omit({ run: true }).extend({ runs: z.array(run).min(1).max(100_000) });
export type Reanalyses = z.output<typeof reanalysesSchema>;

export interface ReanalysisQueueStatus {
  /** The run being analysed. */
  current: number | null;
  waiting: number[];
  /** Since the queue was last empty. */
  done: number;
  /** Why the queue ended early. It stays until the queue is cleared or added to. */
  problem: string | null;
}

/** For a table of hits, and for those that a pipeline declares. */
export const EVENT_TABLE_FORMATS = ['csv', 'h5', 'root'] as const;

const FORMAT_ALIASES: Partial<Record<string, string>> = { hdf5: 'h5', hdf: 'h5', geo: 'conf' };

/** By a file's extension, in small letters. */
export const formatNamed = (extension: string): string => FORMAT_ALIASES[extension] ?? extension;

/** Undefined if the file's extension is not that of a table's format. */
export function tableFormatOf(path: string): (typeof EVENT_TABLE_FORMATS)[number] | undefined {
  const format = formatNamed(/\.(\w+)$/.exec(path.toLowerCase())?.[1] ?? '');
  return EVENT_TABLE_FORMATS.find((known) => known === format);
}

/** What can be exported whatever the pipeline, and in which formats; the first is the default. */
export const EXPORT_FORMATS = {
  runs: ['csv', 'json'],
  notes: ['csv', 'json'],
  results: ['csv', 'json'],
  histograms: ['csv', 'json', 'root'],
  plot: ['png', 'svg'],
  hits: EVENT_TABLE_FORMATS,
  geometry: ['conf', 'zip'],
  events: ['raw'],
  report: ['html'],
} as const;

export const exportRequestSchema = z.strictObject({
  /** A key of `EXPORT_FORMATS`, or a pipeline's table such as `tracks`. */
  what: z.string().regex(/^[a-z][a-z-]{0,39}$/),
  format: z.enum([...new Set(Object.values(EXPORT_FORMATS).flat())]),
  /** For all but `runs` and `notes`. Only a `report` can be of a scan. */
  source: z
    .string()
    .regex(/^(run|analysis|scan)\/[1-9]\d{0,8}$/, 'Write the source as run/N or analysis/N, or for a report as scan/N')
    .optional(),
  /** One histogram. */
  id: z.string().optional(),
  log: z.union([z.boolean(), z.stringbool()]).optional(),
  /** For `runs`. */
  search,
  /** For `runs`, and for the `report` of a scan. */
  results: resultsChoiceSchema,
});
export type ExportRequest = z.output<typeof exportRequestSchema>;

/** `run-12-hits.csv`. */
export function exportFileName({
  what,
  format,
  source,
  id,
}: Pick<ExportRequest, 'what' | 'format' | 'source' | 'id'>): string {
  return `${[source, id ?? what]
    .filter(Boolean)
    .join('-')
    .replace(/[^\w-]+/g, '-')}.${format}`;
}
