import { basename, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import {
  parseFilePlanes,
  parseTimeOffsets,
  parseTriggerOffsets,
  type Reading,
  readingSchema,
} from '../../../common/review/reading.js';
import { statusOf } from '../../formats/input-file.js';
import { checkColumns } from '../../formats/tables/column-choices.js';
import { quantityOption, repeated } from './quantity-option.js';

export interface FileOptions {
  decoder?: string[];
  columns?: string[];
  maskDir?: string;
  masks?: boolean;
}

export interface BuildingOptions {
  plane?: string[];
  triggerOffset?: string[];
  timeOffset?: string[];
  buildBy?: Reading['buildBy'];
  timeTolerance?: string;
  resync?: boolean;
}

/** The flags that say how a file is read. */
export const addFileOptions = (command: Command): Command =>
  command
    .option('--decoder <file>', 'script that decodes a further kind of EUDAQ2 event; may be repeated', repeated)
    .option(
      '--columns <map>',
      "a table's own names, units and counting: plane=Layer:from1,time=TS:25ns; may be repeated",
      repeated,
    )
    .option('--mask-dir <dir>', "where the geometry's mask files are")
    .addOption(new Option('--no-masks', "leave out the geometry's mask files").conflicts('maskDir'));

/** The flags that say how several sources are joined. */
export const addBuildingOptions = (command: Command): Command =>
  command
    .option('--plane <name=file>', 'the plane of a file that holds one and does not name it; may be repeated', repeated)
    .option(
      '--trigger-offset <name=n>',
      'add n to the trigger numbers of a plane, producer or file; may be repeated',
      repeated,
    )
    .option('--time-offset <name=t>', 'likewise for its times, such as dut=2.5us', repeated)
    .addOption(
      new Option('--build-by <clock>', 'what joins hits that have both a trigger number and a time').choices(
        readingSchema.shape.buildBy.unwrap().options,
      ),
    )
    .option('--time-tolerance <t>', 'how far a hit with only a time may lie from its trigger; 1us by default')
    .option('--resync', "correct the offsets, slips and leaps that the hits' positions show");

/** Paths are made absolute, since the engine may be another process, in another directory. */
export function fileReadingOf(
  { decoder, columns, maskDir, masks }: FileOptions,
  files: string[],
): Reading & { decoderPaths?: string[] } {
  checkColumns(columns ?? [], files);
  return {
    decoderPaths: decoder?.map((path) => resolve(path)),
    columns,
    maskDir: maskDir && resolve(maskDir),
    noMasks: masks === false || undefined,
  };
}

/** One of the `files` is known by its name alone if that is enough, so that a stored request survives a move. */
function nameAmong(files: string[], name: string): string {
  const path = resolve(name);
  if (!files.some((file) => resolve(file) === path)) return name;
  const isUnique = files.filter((file) => basename(file) === basename(path)).length === 1;
  return isUnique && statusOf(path)?.isFile() ? basename(path) : path;
}

export function buildingOf(options: BuildingOptions, files: string[]): Reading {
  const { plane = [], triggerOffset = [], timeOffset = [], buildBy, timeTolerance, resync } = options;
  const withPaths = <Value>(values: Record<string, Value> | undefined): Record<string, Value> | undefined =>
    values && Object.fromEntries(Object.entries(values).map(([name, value]) => [nameAmong(files, name), value]));
  return {
    planeByFile: withPaths(parseFilePlanes(plane, '--plane')),
    triggerOffsets: withPaths(parseTriggerOffsets(triggerOffset, '--trigger-offset')),
    timeOffsetsNs: withPaths(parseTimeOffsets(timeOffset, '--time-offset')),
    buildBy,
    timeToleranceNs: quantityOption('--time-tolerance', timeTolerance, readingSchema.shape.timeToleranceNs),
    resync,
  };
}
