import { UNALIGNED_FIGURE } from '../../../common/runs/figures.js';
import type {
  Quantity,
  QuantityValue,
  RunPoint,
  RunRow,
  RunSearch,
  RunSeriesQuery,
  Tagging,
  RunTag,
} from '../../../common/review/review.js';
import { PIPELINE_DEFINITIONS } from '../../pipelines/definitions.js';
import type { Connection } from '../store/connection.js';
import { LISTING_COLUMNS, parsedListing, type Row } from '../store/run-store.js';
import { analysisSql, joined, Quantities, type Sql, sqlOf } from './quantities.js';
import { conditionOf } from './search-terms.js';

const TABLES = 'runs LEFT JOIN run_tags USING (run)';

const TEXT_ORDERS = new Map([
  ['status', 'status'],
  ['setup', 'setup_name'],
  ['tag', 'tag'],
  ['comment', "nullif(comment, '')"],
]);

export interface RunSeries {
  x: Quantity;
  y: Quantity;
  splitBy: Quantity | null;
  points: RunPoint[];
  /** Runs that match, but lack a number for x or y. */
  lacking: number;
}

/** Searches, sorts and tags the campaign's runs. */
export class RunTable {
  readonly quantities: Quantities;

  constructor(private readonly database: Connection) {
    this.quantities = new Quantities(database);
  }

  /** One page of the runs that match, and how many do. `quantities` are those of each row's `values`. */
  async search(query: RunSearch): Promise<{ rows: RunRow[]; quantities: Quantity[]; matching: number; total: number }> {
    const { sortBy, descending, results, limit, offset } = query;
    if (results === 'reanalysed') await this.quantities.settings.update();
    const valueOf = async (name: string): Promise<Sql> => sqlOf(await this.quantities.find(name), results);
    const where = await conditionOf(query.search, this.quantities, results);
    const order = TEXT_ORDERS.has(sortBy) ? { text: TEXT_ORDERS.get(sortBy)!, values: [] } : await valueOf(sortBy);
    const runs = this.database
      .prepare<QuantityValue[], number>(
        `SELECT run FROM ${TABLES} WHERE ${where.text}
         ORDER BY ${order.text} ${descending ? 'DESC' : 'ASC'} NULLS LAST, run DESC`,
      )
      .pluck()
      .all(...where.values, ...order.values);
    const declared = query.pipelineColumns ? this.pipelineColumns(runs) : [];
    const asked = await Promise.all(query.quantities.map((name) => this.quantities.find(name)));
    const quantities = [...declared.filter(({ name }) => !asked.some((other) => other.name === name)), ...asked];
    const [values, lows, highs] = (['value', 'low', 'high'] as const).map((part) =>
      joined(
        quantities.map((quantity) => sqlOf(quantity, results, part)),
        ', ',
      ),
    );
    const read = this.database.prepare<
      QuantityValue[],
      Row<Omit<RunRow, 'values' | 'intervals' | 'reanalysis'>> & {
        values: string;
        ends: string;
        reanalysis: string | null;
      }
    >(
      `SELECT ${LISTING_COLUMNS}, tag, ifnull(comment, '') AS comment, json_array(${values.text}) AS "values",
         json_array(json_array(${lows.text}), json_array(${highs.text})) AS ends,
         (SELECT json_object('id', analysis_id, 'description', description) FROM reanalyses
          WHERE analysis_id = ${analysisSql(results)}) AS reanalysis
       FROM ${TABLES} WHERE run = ?`,
    );
    const rows = runs.slice(offset, offset + limit).map((run) => {
      const { ends, ...row } = read.get(...values.values, ...lows.values, ...highs.values, run)!;
      const [low, high] = JSON.parse(ends) as [(number | null)[], number[]];
      return parsedListing<RunRow>({
        ...row,
        reanalysis: JSON.parse(row.reanalysis ?? 'null') as RunRow['reanalysis'],
        values: JSON.parse(row.values) as QuantityValue[],
        intervals: low.map((end, position) => (end === null ? null : [end, high[position]])),
      });
    });
    const total = this.database.prepare<[], number>('SELECT count(*) FROM runs').pluck().get()!;
    return { rows, quantities, matching: runs.length, total };
  }

  /** One quantity against another, a point for each run that matches. */
  async series({ search, results, ...names }: RunSeriesQuery): Promise<RunSeries> {
    if (results === 'reanalysed') await this.quantities.settings.update();
    const [x, y] = [await this.quantities.find(names.x), await this.quantities.find(names.y)];
    const splitBy = names.splitBy === undefined ? null : await this.quantities.find(names.splitBy);
    const where = await conditionOf(search, this.quantities, results);
    const ofY = (['value', 'low', 'high'] as const).map((part) => sqlOf(y, results, part));
    const split = splitBy ? sqlOf(splitBy, results) : { text: 'NULL', values: [] };
    const unaligned = sqlOf({ name: UNALIGNED_FIGURE, kind: 'result', title: '', unit: '' }, results);
    const columns = joined([unaligned, sqlOf(x, results), split, ...ofY], ', ');
    type Marks = [
      run: number,
      isBad: number,
      mode: string,
      flags: string,
      analysis: number | null,
      isUnaligned: number | null,
    ];
    type Values = [x: QuantityValue, split: QuantityValue, y: QuantityValue, low: number | null, high: number];
    const rows = this.database
      .prepare<QuantityValue[], [...Marks, ...Values]>(
        `SELECT run, tag IS 'bad', mode, flags_json, ${analysisSql(results)}, ${columns.text}
         FROM ${TABLES} WHERE ${where.text} ORDER BY run`,
      )
      .raw()
      .all(...columns.values, ...where.values);
    const points = rows.flatMap(
      ([run, isBad, mode, flags, analysis, isUnaligned, atX, splitValue, atY, low, high]): RunPoint[] => {
        if (typeof atX !== 'number' || typeof atY !== 'number') return [];
        const point = {
          ...{ run, x: atX, y: atY, split: splitValue, isBad: isBad === 1, isUnaligned: isUnaligned === 1 },
          ...{
            isSimulated: mode === 'SIMULATION',
            isSampled: analysis === null && flags.includes('"sampled"'),
            analysis,
          },
        };
        return [low === null ? point : { ...point, interval: [low, high] }];
      },
    );
    return { x, y, splitBy, points, lacking: rows.length - points.length };
  }

  /** The first of these that the campaign does not have. */
  firstUnknown(runs: readonly number[]): number | undefined {
    const has = this.database.prepare('SELECT 1 FROM runs WHERE run = ?');
    return runs.find((run) => !has.get(run));
  }

  /** One of these runs whose comment is neither of the two. */
  withOtherComment(
    runs: readonly number[],
    seen: string,
    wanted: string,
  ): { run: number; comment: string } | undefined {
    return this.database
      .prepare<string[], { run: number; comment: string }>(
        `SELECT value AS run, ifnull(comment, '') AS comment FROM json_each(?) LEFT JOIN run_tags ON run_tags.run = value
         WHERE ifnull(comment, '') NOT IN (?, ?)`,
      )
      .get(JSON.stringify(runs), seen, wanted);
  }

  tags(): Map<number, RunTag> {
    const tagged = this.database.prepare<[], [number, RunTag]>('SELECT run, tag FROM run_tags WHERE tag IS NOT NULL');
    return new Map(tagged.raw().all());
  }

  tag({ runs, tag, comment }: Tagging): void {
    const upsert = `INSERT INTO run_tags SELECT value, @tag, ifnull(@comment, '') FROM json_each(@runs) WHERE TRUE
                    ON CONFLICT DO UPDATE SET tag = iif(@keepsTag, tag, @tag), comment = ifnull(@comment, comment)`;
    const change = { tag: tag ?? null, keepsTag: Number(tag === undefined), comment: comment ?? null };
    void this.database.writes.add([upsert, { runs: JSON.stringify(runs), ...change }]);
  }

  /** In the order of the engine's list of pipelines. A result that no run has yet gets no column. */
  private pipelineColumns(runs: readonly number[]): Quantity[] {
    const kinds = this.database
      .prepare<[string], string>(
        `SELECT DISTINCT pipeline FROM json_each(?) JOIN runs ON run = value
         JOIN setup_pipelines ON version = setup_version`,
      )
      .pluck()
      .all(JSON.stringify(runs));
    const names = PIPELINE_DEFINITIONS.flatMap(({ kind, runColumns }) => (kinds.includes(kind) ? runColumns : []));
    const known = this.quantities.measured();
    return [...new Set(names)].flatMap((name) => known.filter((quantity) => quantity.name === name));
  }
}
