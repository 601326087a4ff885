import { rmSync, writeFileSync } from 'node:fs';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { AnalysisSnapshot } from '../../../common/review/analysis.js';
import { analysisOrigin } from '../../../common/review/origin.js';
import { tableFormatOf } from '../../../common/review/review.js';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { checkTable, type EventTable, type ReadBatch } from '../../pipelines/event-table.js';
import type { Conditions } from '../../pipelines/pixel-planes.js';
import { openRows, provenanceOf, type RowWriter } from './row-writer.js';

function tableOf(pipeline: string, name: string): EventTable {
  const { title, tables = {} } = definitionOf(pipeline);
  if (Object.hasOwn(tables, name)) return tables[name];
  throw new InputError(`the table ${name}`, `this pipeline (${title}) has none`, 'Leave it out');
}

/** The tables that an analysis writes during its last pass. A file that is not whole at the end is removed. */
export class TableFiles {
  private readonly created: string[] = [];
  private readonly writers: RowWriter[] = [];

  constructor(
    /** By the tables' names. */
    private readonly paths: Record<string, string>,
    /** The analysis's number in its campaign. */
    private readonly id: number | undefined,
  ) {}

  /** Takes the files' names. The engine replaces no file. */
  create(): void {
    for (const path of Object.values(this.paths)) {
      try {
        writeFileSync(path, '', { flag: 'wx' });
      } catch (error) {
        throw new InputError(
          path,
          `cannot be created (${messageOf(error)})`,
          'Name a new file in a folder that exists',
        );
      }
      this.created.push(path);
    }
  }

  check(pipeline: string, geometry: Geometry | undefined): void {
    for (const name of Object.keys(this.paths)) checkTable(tableOf(pipeline, name), geometry, `the table ${name}`);
  }

  /** Begins every file afresh, for a pass. */
  async open(snapshot: AnalysisSnapshot, pipeline: Pipeline, conditions: Conditions): Promise<ReadBatch> {
    this.close(snapshot);
    const readers: ReadBatch[] = [];
    for (const [name, path] of Object.entries(this.paths)) {
      const table = tableOf(snapshot.pipeline, name);
      const rows = await openRows({ path, format: tableFormatOf(path)!, name }, table.columns(conditions));
      this.writers.push(rows);
      readers.push(table.createReader(pipeline, (row) => rows.add(row)));
    }
    return (...batch) => readers.forEach((read) => read(...batch));
  }

  close(snapshot: AnalysisSnapshot): void {
    const provenance = provenanceOf(`Analysis ${this.id}, ${analysisOrigin(snapshot)}`, snapshot.geometry);
    while (this.writers.length > 0) this.writers.shift()!.close(provenance);
  }

  discard(snapshot: AnalysisSnapshot): void {
    while (this.writers.length > 0) {
      try {
        this.close(snapshot);
      } catch {
        // The analysis has failed or was stopped, and says so. A full disk would only fail here again.
      }
    }
    for (const path of this.created) rmSync(path, { force: true });
  }
}
