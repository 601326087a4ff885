import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { buildingSchema } from '../../common/eudaq/eudaq.js';
import type { Geometry } from '../../common/geometry/geometry.js';
import { tellsOfLoss } from '../../common/review/notes.js';
import { InputError } from '../../common/text/errors.js';
import type { FormatOptions, HitReading } from './hit-format.js';
import type { FileGroup } from './hit-formats.js';
import { PlaneFinder } from './plane-finder.js';
import { DataSource } from './sources/data-source.js';
import { namesFile } from './sources/offsets.js';
import { assignFilePlanes, assignNamedPlanes, type LoneFile } from './sources/file-planes.js';

/** More would only wait for the one thread that takes their hits. */
const MAX_THREADS = 8;
const MAX_CAUSES = 3;

export interface ReadOptions extends Partial<FormatOptions> {
  onProgress?: (fraction: number) => void;
  signal?: AbortSignal;
  /** Planes' names, for files that hold one plane and do not say which. */
  planeByFile?: Record<string, string>;
  /** The indices of tables count the planes of `planeByFile` too. */
  indexesAllPlanes?: boolean;
}

export function formatOptionsOf(options: ReadOptions, paths: readonly string[] = []): FormatOptions {
  const { decoders = {}, building = buildingSchema.parse({}), columns = [] } = options;
  const spareCores = availableParallelism() - 2;
  const { threads = Math.max(0, Math.min(MAX_THREADS, spareCores)) } = options;
  return { decoders, building, columns, paths, threads };
}

/** The sources that files hold, each with its own counter or clock. */
export class SourceReader {
  readonly sources: DataSource[] = [];
  readonly notes: string[] = [];
  readonly damage: InputError[] = [];
  readonly planes: PlaneFinder;
  private formatOptions: FormatOptions;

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
    const { planeByFile = {}, indexesAllPlanes } = this.options;
    this.formatOptions = formatOptionsOf(this.options, input.paths);
    for (const { format, paths } of groups) {
      for (const path of paths) {
        const isGivenTable = format.isTable && Object.keys(planeByFile).some((file) => namesFile(file, path));
        const holdsOnePlane = await format.holdsOnePlane?.(path, this.formatOptions, input);
        if (holdsOnePlane || isGivenTable) lone.push({ path, format, position: named.indexOf(path) });
      }
    }
    lone.sort((a, b) => a.position - b.position);
    const given = assignNamedPlanes(this.firstsOfDevices(lone), input, planeByFile);
    if (!indexesAllPlanes) for (const plane of given) this.planes.passedOver.add(plane);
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

  /** What has kept these files from giving hits, if that is known, with what follows from it. */
  lossIn(paths: readonly string[], outcome: string): InputError | undefined {
    const causes = this.notes.filter(tellsOfLoss).slice(0, MAX_CAUSES).join(' ');
    return this.damage.at(0) ?? (causes ? new InputError(paths.join(', '), causes.slice(0, -1), outcome) : undefined);
  }

  close(): void {
    for (const source of this.sources) source.close();
  }

  private deviceOf({ path, format }: LoneFile): string {
    return format.deviceOf?.(path, this.planes) ?? path;
  }

  private firstsOfDevices(lone: LoneFile[]): LoneFile[] {
    const devices = lone.map((file) => this.deviceOf(file));
    return lone.filter((_, at) => devices.indexOf(devices[at]) === at);
  }

  private assignPlanes(lone: LoneFile[], fileCount: number): void {
    const { planes } = this;
    const { paths } = this.formatOptions;
    const filled = [...planes.planes.keys()].filter((plane) => this.hitsOf(plane) > 0);
    const others = paths.filter((path) => !lone.some((file) => file.path === path));
    const lossIn = (outcome: string): InputError | undefined => this.lossIn(others, outcome);
    const devices = lone.map((file) => this.deviceOf(file));
    this.notes.push(...assignFilePlanes(this.firstsOfDevices(lone), { paths, planes }, { filled, fileCount, lossIn }));
    lone.forEach(({ path }, at) => planes.assign(path, planes.ofFile(lone[devices.indexOf(devices[at])].path)));
  }

  private reading(pause: HitReading['pause']): HitReading {
    const { planes, notes, damage, sources } = this;
    const openSource: HitReading['openSource'] = (path, timing, name = basename(path)) =>
      sources[sources.push(new DataSource(path, timing, name)) - 1];
    return { ...this.formatOptions, planes, notes, damage, openSource, pause };
  }
}
