import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { useDownload } from './download.js';

/** Saves the page of `run/N`, `analysis/N` or `scan/N`. */
export function ReportButton({ source, disabled }: { source: string; disabled?: boolean }): ReactNode {
  const download = useDownload();
  return (
    <Button
      size="xs"
      variant="default"
      loading={download.isPending}
      disabled={disabled}
      onClick={() => download.run({ what: 'report', format: 'html', source })}
    >
      Report
    </Button>
  );
}
