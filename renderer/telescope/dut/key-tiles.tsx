import type { ReactNode } from 'react';
import { fakeHitNumber, numbersOf } from '../../../common/review/dut-key-numbers.js';
import type { DutResults, DutSummary } from '../../../common/planes/dut-summary.js';
import { type Column, DataTable } from '../../components/data-table.js';
import { Panel } from '../../components/panel.js';
import { formatCount, NO_VALUE } from '../../format.js';

export const WHOLE_DUT = 'Whole DUT';

interface KeyTilesProps {
  dut: DutSummary;
  results: DutResults;
  /** Only if the plots have been cleared. The time since then is not known, so the fake-hit rate is the run's. */
  wholeRun: DutSummary | undefined;
  isUnaligned: boolean;
}

export function KeyTiles({ dut, results, wholeRun, isUnaligned }: KeyTilesProps): ReactNode {
  const fakeHits = fakeHitNumber((wholeRun ?? dut).fakeHits);
  const title = [fakeHits.title, results !== dut && 'whole DUT', wholeRun && 'whole run'].filter(Boolean).join(', ');
  const numbers = numbersOf(dut, results).toSpliced(1, 0, { ...fakeHits, title });
  return (
    <dl className="dut-tiles">
      {numbers.map(({ title, text, gap = 'no data', unit, detail, needsAlignment }) => (
        <div key={title} className="panel" data-unaligned={(isUnaligned && needsAlignment) || undefined}>
          <dt>{isUnaligned && needsAlignment ? `${title}: not a result` : title}</dt>
          <dd data-number={title}>
            {text ?? gap} {text !== null && <small>{unit}</small>}
          </dd>
          <dd className="remark">{detail}</dd>
        </div>
      ))}
    </dl>
  );
}

export function RegionTable({ dut, isUnaligned }: Pick<KeyTilesProps, 'dut' | 'isUnaligned'>): ReactNode {
  const rows = [{ ...dut, name: WHOLE_DUT }, ...dut.regions].map((one) => ({ ...one, numbers: numbersOf(dut, one) }));
  type Row = (typeof rows)[number];
  const columns: Column<Row>[] = [
    { title: 'Region', isText: true, cell: ({ name }) => name },
    { title: 'Matched / tracks', cell: ({ matched, total }) => `${formatCount(matched)} / ${formatCount(total)}` },
    ...rows[0].numbers.map(({ title, unit }, position): Column<Row> => ({
      title: unit ? `${title} [${unit}]` : title,
      cell: ({ numbers }) => numbers[position].text ?? numbers[position].gap ?? NO_VALUE,
    })),
  ];
  return (
    <Panel title={isUnaligned ? 'Regions before alignment: not results' : 'Regions'}>
      <DataTable columns={columns} rows={rows} />
    </Panel>
  );
}
