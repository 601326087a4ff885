import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ResultsChoice } from '../../common/review/review.js';
import { useDownload } from './download.js';

interface ReportButtonProps {
  source: string;
  disabled?: boolean;
  /** Of a scan's points. */
  results?: ResultsChoice;
}

/** Saves the page of `run/N`, `analysis/N` or `scan/N`. */
export function ReportButton({ source, disabled, results }: ReportButtonProps): ReactNode {
  const download = useDownload();
  return (
    <Button
      size="xs"
      variant="default"
      loading={download.isPending}
      disabled={disabled}
      onClick={() => download.run({ what: 'report', format: 'html', source, ...(results && { results }) })}
    >
      Report
    </Button>
  );
}
