import { Button, Menu } from '@mantine/core';
import { Download as DownloadIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { eudaqDeviceOf } from '../../common/eudaq/eudaq.js';
import type { Setup } from '../../common/setup/setup.js';
import { type Download, useDownload } from './download.js';

export type ExportChoice = Download & { label: string };

const FORMAT_NAMES: Partial<Record<Download['format'], string>> = { h5: 'HDF5', raw: 'EUDAQ2 .raw' };

/** What a run or an analysis offers. */
export function exportsOf(source: string, isTelescope: boolean, setup?: Setup): ExportChoice[] {
  const as = (title: string, what: Download['what'], ...formats: Download['format'][]): ExportChoice[] =>
    formats.map((format) => ({
      what,
      format,
      source,
      label: `${title} as ${FORMAT_NAMES[format] ?? format.toUpperCase()}`,
    }));
  const ofAll = [...as('Results', 'results', 'csv', 'json'), ...as('Histograms', 'histograms', 'csv', 'json')];
  if (!isTelescope) return ofAll;
  const geometry: ExportChoice = {
    what: 'geometry',
    format: 'zip',
    source,
    label: 'Geometry and masks for Corryvreckan',
  };
  const events = setup && eudaqDeviceOf(setup) ? as('Events', 'events', 'raw') : [];
  return [...ofAll, ...as('Hits', 'hits', 'csv', 'h5'), ...as('Tracks', 'tracks', 'csv', 'h5'), geometry, ...events];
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
      <Menu.Dropdown>
        {choices.map(({ label: text, ...request }) => (
          <Menu.Item key={text} onClick={() => download.run(request)}>
            {text}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
