import { Button, Menu } from '@mantine/core';
import { Download as DownloadIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PipelineInfo } from '../../common/review/analysis.js';
import { type Download, useDownload } from './download.js';

export type ExportChoice = Download & { label: string };

const FORMAT_NAMES: Partial<Record<Download['format'], string>> = { h5: 'HDF5', raw: 'EUDAQ2 .raw' };

const OF_ALL: PipelineInfo['tables'] = [
  { what: 'results', title: 'Results', formats: ['csv', 'json'] },
  { what: 'histograms', title: 'Histograms', formats: ['csv', 'json', 'root'] },
];

/** What a run or an analysis offers, given what its pipeline declares and the `more` that its entry adds. */
export function exportsOf(
  source: string,
  info: PipelineInfo | undefined,
  more: PipelineInfo['tables'],
): ExportChoice[] {
  const tables = [...OF_ALL, ...(info?.tables ?? []), ...more].flatMap(({ what, title, formats }) =>
    formats.map((format) => ({
      what,
      format,
      source,
      label: `${title} as ${FORMAT_NAMES[format] ?? format.toUpperCase()}`,
    })),
  );
  if (!info?.hasPlanes) return tables;
  return [...tables, { what: 'geometry', format: 'zip', source, label: 'Geometry and masks for Corryvreckan' }];
}

export function ExportMenu({
  label,
  choices,
  disabled,
}: {
  label: string;
  choices: ExportChoice[];
  disabled?: boolean;
}): ReactNode {
  const download = useDownload();
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          size="xs"
          variant="default"
          leftSection={<DownloadIcon size="0.9rem" />}
          loading={download.isPending}
          disabled={disabled}
        >
          {label}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="75vh" style={{ overflowY: 'auto' }}>
        {choices.map(({ label: text, ...request }) => (
          <Menu.Item key={text} onClick={() => download.run(request)}>
            {text}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
