import { exportFileName, type ExportRequest } from '../../common/review/review.js';
import { type Action, useAction } from '../engine/action.js';
import { tell } from '../engine/dialogue.js';
import { token } from '../engine/token.js';
import { saveAs } from '../plots/save-file.js';

export type Download = Pick<ExportRequest, 'what' | 'format' | 'source'> &
  Partial<Pick<ExportRequest, 'search' | 'results'>>;

async function download(request: Download): Promise<void> {
  const response = await fetch(`/export?${new URLSearchParams(request)}`, {
    headers: { Authorization: `Bearer ${token}` },
  });
  if (!response.ok) throw new Error(await response.text());
  const name = exportFileName(request);
  saveAs(await response.blob(), name);
  tell({
    tone: 'good',
    title: `Exported ${name}.`,
    text: decodeURIComponent(response.headers.get('Beamdesk-Notes') ?? ''),
  });
}

/** Has the engine write an export, and hands it to the browser. */
export function useDownload(): Action<Download> {
  return useAction('Export', download);
}
