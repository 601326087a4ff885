import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { buildingSchema } from '../../common/eudaq/eudaq.js';
import type { Geometry } from '../../common/geometry/geometry.js';
import type { InputError } from '../../common/text/errors.js';
import type { FormatOptions, HitReading } from './hit-format.js';
import type { FileGroup } from './hit-formats.js';
import { PlaneFinder } from './plane-finder.js';
import { DataSource } from './sources/data-source.js';
import { assignFilePlanes, type LoneFile } from './sources/file-planes.js';

/** More would only wait for the one thread that takes their hits. */
const MAX_THREADS = 8;

export interface ReadOptions extends Partial<FormatOptions> {
  onProgress?: (fraction: number) => void;
  signal?: AbortSignal;
  /** Planes' names, for files that hold one plane and do not say which. */
  planeByFile?: Record<string, string>;
}

export function formatOptionsOf(options: ReadOptions): FormatOptions {
  const { decoders = {}, building = buildingSchema.parse({}), columns = [] } = options;
  const spareCores = availableParallelism() - 2;
  return { decoders, building, columns, threads: options.threads ?? Math.max(0, Math.min(MAX_THREADS, spareCores)) };
}

/** The sources that files hold, each with its own counter or clock. */
export class SourceReader {
  readonly sources: DataSource[] = [];
  readonly notes: string[] = [];
  readonly damage: InputError[] = [];
  readonly planes: PlaneFinder;
  private readonly formatOptions: FormatOptions;

  constructor(
    geometry: Geometry | undefined,
    private readonly options: ReadOptions,
  ) {
    this.planes = new PlaneFinder(geometry);
    this.formatOptions = formatOptionsOf(options);
  }

  /** Reports progress, lets other work run, and throws if cancelled. */
  async pause(fraction: number): Promise<void> {
    this.options.onProgress?.(Math.min(1, fraction));
    await setImmediate();
    this.options.signal?.throwIfAborted();
  }

  /** Files that name their planes come first, since the others take the planes that are left. */
  async read(groups: FileGroup[], named: string[]): Promise<void> {
    const lone: LoneFile[] = [];
    const input = { paths: groups.flatMap(({ paths }) => paths), planes: this.planes };
    for (const { format, paths } of groups) {
      for (const path of paths) {
        const holdsOnePlane = await format.holdsOnePlane?.(path, this.formatOptions, input);
        if (holdsOnePlane) lone.push({ path, format, position: named.indexOf(path) });
      }
    }
    lone.sort((a, b) => a.position - b.position);
    const fileCount = input.paths.length;
    const loneFiles = new Set(lone.map(({ path }) => path));
    let filesDone = 0;
    for (const isLone of [false, true]) {
      if (isLone) this.assignPlanes(lone, named.length);
      for (const { format, paths: all } of groups) {
        const paths = all.filter((path) => loneFiles.has(path) === isLone);
        if (paths.length === 0) continue;
        const before = filesDone;
        await format.read(
          paths,
          this.reading((share) => this.pause((before + share * paths.length) / fileCount)),
        );
        filesDone += paths.length;
      }
    }
  }

  hitsOf(plane: number): number {
    return this.sources.reduce((sum, { hits }) => sum + hits.hitsPerPlane[plane], 0);
  }

  close(): void {
    for (const source of this.sources) source.close();
  }

  private assignPlanes(lone: LoneFile[], fileCount: number): void {
    const filled = [...this.planes.planes.keys()].filter((plane) => this.hitsOf(plane) > 0);
    const { planeByFile = {} } = this.options;
    const { planes } = this;
    const devices = lone.map(({ path, format }) => format.deviceOf?.(path, planes) ?? path);
    const firsts = lone.filter((_, at) => devices.indexOf(devices[at]) === at);
    this.notes.push(...assignFilePlanes(firsts, planes, { planeByFile, filled, fileCount }));
    lone.forEach(({ path }, at) => planes.assign(path, planes.ofFile(lone[devices.indexOf(devices[at])].path)));
  }

  private reading(pause: HitReading['pause']): HitReading {
    const { planes, notes, damage, sources } = this;
    const openSource: HitReading['openSource'] = (path, timing, name = basename(path)) =>
      sources[sources.push(new DataSource(path, timing, name)) - 1];
    return { ...this.formatOptions, planes, notes, damage, openSource, pause };
  }
}
