import type { ReactNode } from 'react';
import { type Geometry, type Plane, referenceIndex } from '../../../common/geometry/geometry.js';
import { CONSTANT_TITLES, fittedConstants, heldNotes } from '../../../common/planes/alignment-text.js';
import type { AlignmentIteration, AlignmentReport, PlaneAlignment } from '../../../common/planes/alignment.js';
import { type Column, DataTable } from '../../components/data-table.js';
import { Panel } from '../../components/panel.js';
import { formatCount, formatFixed, NO_VALUE } from '../../format.js';

const STEPS: Record<AlignmentIteration['step'], string> = { coarse: 'Coarse', telescope: 'Telescope', dut: 'DUT' };

const largest = (part: keyof AlignmentIteration['shifts'][number]) => (iteration: AlignmentIteration) =>
  formatFixed(Math.max(0, ...iteration.shifts.map((shift) => Math.abs(shift[part]))), 2);

/** Early iterations inflate the errors, which takes χ² near 0; the one that settles a step never does. */
const settlesStep = ({ iterations, status }: AlignmentReport, index: number): boolean =>
  index + 1 < iterations.length ? iterations[index + 1].step !== iterations[index].step : status === 'converged';

const iterationColumns = (report: AlignmentReport): Column<AlignmentIteration>[] => [
  { title: 'Step', isText: true, width: '23%', cell: ({ step }, index) => `${index + 1} · ${STEPS[step]}` },
  {
    title: 'Tracks',
    cell: ({ step, tracks }) => formatCount(tracks) + (step === 'coarse' ? ' pairs' : ''),
    width: '20%',
  },
  {
    title: 'χ²/ndf',
    cell: ({ chi2PerNdf }, index) => (settlesStep(report, index) ? formatFixed(chi2PerNdf, 2) : NO_VALUE),
  },
  { title: 'x [µm]', cell: largest('xUm') },
  { title: 'y [µm]', cell: largest('yUm') },
  { title: 'Turn [mrad]', cell: largest('rotationMrad') },
];

export function IterationTable({ report }: { report: AlignmentReport }): ReactNode {
  return (
    <Panel
      title="Iterations"
      remark="The largest move of any plane in each iteration. χ² is given once a step has settled: it starts with inflated errors."
    >
      <DataTable columns={iterationColumns(report)} rows={report.iterations} />
    </Panel>
  );
}

export function ConstantsTable({ report: { before, after, hotPixels } }: { report: AlignmentReport }): ReactNode {
  const compared = (title: string, decimals: number, valueOf: (plane: Plane) => number): Column<Plane> => ({
    title,
    cell: (plane, index) => (
      <>
        <span className="remark">{formatFixed(valueOf(plane), decimals)} → </span>
        {formatFixed(valueOf(after.planes[index]), decimals)}
      </>
    ),
  });
  const columns: Column<Plane>[] = [
    {
      title: 'Plane',
      isText: true,
      cell: ({ name }, index) => (index === referenceIndex(before) ? `${name} (fixed)` : name),
    },
    ...['x', 'y'].map((name, axis) => compared(`${name} [µm]`, 1, (plane) => 1000 * plane.positionMm[axis])),
    ...[0, 1, 2].map((axis) =>
      compared(
        `Angle ${axis + 1}, about ${after.planes[0].orientationMode[axis]} [mrad]`,
        2,
        (plane) => 1000 * plane.orientationRad[axis],
      ),
    ),
    { title: 'Hot pixels masked', width: '12%', cell: (_, index) => formatCount(hotPixels[index] ?? 0) },
  ];
  return (
    <Panel title="Constants, before → after">
      <DataTable columns={columns} rows={before.planes} />
    </Panel>
  );
}

export function FittedTable({ fits, after }: { fits: PlaneAlignment[]; after: Geometry }): ReactNode {
  const cells = fits.map((fit, index) => fittedConstants(after.planes[index], fit));
  const columns: Column<PlaneAlignment>[] = [
    { title: 'Plane', isText: true, cell: ({ name }) => name },
    ...CONSTANT_TITLES.map((title, at): Column<PlaneAlignment> => ({ title, cell: (_, index) => cells[index][at] })),
  ];
  return (
    <Panel title="Fitted and held">
      <DataTable columns={columns} rows={fits} />
      <ul className="notes">
        {heldNotes(fits).map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </Panel>
  );
}
