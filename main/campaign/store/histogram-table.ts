import { binCount, type HistogramSet, type HistogramSpec } from '../../../common/histograms/histogram.js';
import { BIN_ENCODING, compressBins, expandBins } from './bin-codec.js';
import type { Statement } from './changes.js';
import type { Connection } from './connection.js';

export interface Histogram {
  spec: HistogramSpec;
  bins: Float64Array;
}

export type PackedHistograms = { spec: HistogramSpec; bins: Buffer }[];

/** Apart from `inserts`, because compressing takes time. */
export function packHistograms(histograms: HistogramSet): Promise<PackedHistograms> {
  return Promise.all(
    histograms.specs.map(async (spec) => ({ spec, bins: await compressBins(histograms.get(spec.id).bins) })),
  );
}

const OWNER_COLUMNS = { analysis_histograms: 'analysis_id', run_histograms: 'run' } as const;

/** The stored histograms of analyses, or of runs. */
export class HistogramTable {
  private readonly owner: string;

  constructor(
    private readonly database: Connection,
    private readonly table: keyof typeof OWNER_COLUMNS,
  ) {
    this.owner = OWNER_COLUMNS[table];
  }

  inserts(ownerId: number, histograms: PackedHistograms): Statement[] {
    const insert = `INSERT INTO ${this.table} (${this.owner}, histogram_id, position, spec_json, encoding, bins)
                    VALUES (?, ?, ?, ?, ?, ?)`;
    return histograms.map(({ spec, bins }, at) => [
      insert,
      ownerId,
      spec.id,
      at,
      JSON.stringify(spec),
      BIN_ENCODING,
      bins,
    ]);
  }

  specs(ownerId: number): HistogramSpec[] {
    return this.database
      .prepare<[number], string>(`SELECT spec_json FROM ${this.table} WHERE ${this.owner} = ? ORDER BY position`)
      .pluck()
      .all(ownerId)
      .map((json) => JSON.parse(json) as HistogramSpec);
  }

  async find(ownerId: number, histogramId: string): Promise<Histogram | undefined> {
    const row = this.database
      .prepare<[number, string], { specJson: string; bins: Buffer }>(
        `SELECT spec_json AS specJson, bins FROM ${this.table} WHERE ${this.owner} = ? AND histogram_id = ?`,
      )
      .get(ownerId, histogramId);
    if (!row) return undefined;
    const spec = JSON.parse(row.specJson) as HistogramSpec;
    return { spec, bins: await expandBins(row.bins, binCount(spec)) };
  }
}
