import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import type { AlignmentVersion } from '../../../common/runs/runs.js';
import { type Column, DataTable } from '../../components/data-table.js';
import { Panel } from '../../components/panel.js';
import { formatDateTime, formatFixed, NO_VALUE } from '../../format.js';

function largestMoveUm({ report: { before, after } }: AlignmentVersion): number {
  const movesMm = before.planes.map(({ positionMm: [x, y] }, plane) =>
    Math.hypot(after.planes[plane].positionMm[0] - x, after.planes[plane].positionMm[1] - y),
  );
  return 1000 * Math.max(...movesMm);
}

const etaPlanesOf = ({ report }: AlignmentVersion): string =>
  report.after.planes.flatMap(({ name, eta }) => (eta ? name : [])).join(', ') || NO_VALUE;

interface VersionTableProps {
  versions: AlignmentVersion[];
  inUse: number | null;
  chosen: number | undefined;
  onChoose: (version: number) => void;
}

export function VersionTable({ versions, inUse, chosen, onChoose }: VersionTableProps): ReactNode {
  const columns: Column<AlignmentVersion>[] = [
    { title: 'Version', isText: true, width: '5rem', cell: ({ version }) => version },
    { title: 'Fitted', isText: true, cell: ({ createdAtMs }) => formatDateTime(createdAtMs) },
    { title: 'By', isText: true, cell: ({ author }) => author },
    { title: 'Run', cell: ({ run }) => run ?? NO_VALUE },
    {
      title: 'Largest move [µm]',
      cell: (row) => (row.report.status === 'converged' ? formatFixed(largestMoveUm(row), 1) : NO_VALUE),
    },
    { title: 'η', isText: true, cell: etaPlanesOf },
    {
      title: 'State',
      cell: ({ version, report }) => (
        <span
          className="toned"
          data-tone={version === inUse ? 'good' : report.status === 'failed' ? 'error' : 'neutral'}
        >
          {version === inUse ? 'In use' : report.status === 'failed' ? 'Failed' : 'Kept'}
        </span>
      ),
    },
    {
      title: 'Details',
      width: '7rem',
      cell: ({ version }) => (
        <Button
          size="compact-xs"
          variant="default"
          aria-label={`Show version ${version}`}
          disabled={version === chosen}
          onClick={() => onChoose(version)}
        >
          {version === chosen ? 'Shown' : 'Show'}
        </Button>
      ),
    },
  ];
  return (
    <Panel
      title="Versions"
      remark="Every fit is kept. Show an earlier one to accept it again. Runs keep the constants that they were taken with."
    >
      <DataTable columns={columns} rows={versions} />
    </Panel>
  );
}
