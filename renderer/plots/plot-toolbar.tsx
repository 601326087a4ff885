import { Menu } from '@mantine/core';
import { Download, ExternalLink, Maximize2, Minimize2, ZoomOut } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { TableFormat } from '../../common/text/table.js';
import { useRoute } from '../engine/route.js';
import type { ImageFormat } from './export-figure.js';

export type ExportFormat = ImageFormat | TableFormat;

interface PlotToolbarProps {
  log: boolean;
  isZoomed: boolean;
  isEnlarged: boolean;
  hasNumbers: boolean;
  tools?: ReactNode;
  onDetach?: () => void;
  onLog: (log: boolean) => void;
  onResetZoom: () => void;
  onEnlarge: (isEnlarged: boolean) => void;
  onExport: (format: ExportFormat | 'note') => void;
}

const named = (name: string): { title: string; 'aria-label': string } => ({ title: name, 'aria-label': name });

export const PlotToolbar = memo(function PlotToolbar(props: PlotToolbarProps): ReactNode {
  const { log, isZoomed, isEnlarged, hasNumbers, tools, onLog, onResetZoom, onEnlarge, onExport } = props;
  // A plot in a window of its own has no logbook to take it.
  const hasLogbook = useRoute().plot === null;
  const formats: ExportFormat[] = hasNumbers ? ['png', 'svg', 'csv', 'json'] : ['png', 'svg'];
  return (
    <div className="plot-toolbar">
      <button {...named('Reset zoom')} disabled={!isZoomed} data-active={isZoomed} onClick={onResetZoom}>
        <ZoomOut />
      </button>
      <button {...named('Log scale')} aria-pressed={log} data-active={log} onClick={() => onLog(!log)}>
        log
      </button>
      {tools}
      <Menu position="bottom-end">
        <Menu.Target>
          <button {...named('Export')}>
            <Download />
          </button>
        </Menu.Target>
        <Menu.Dropdown>
          {formats.map((format) => (
            <Menu.Item key={format} onClick={() => onExport(format)}>
              Save as {format.toUpperCase()}
            </Menu.Item>
          ))}
          {hasLogbook && <Menu.Item onClick={() => onExport('note')}>Attach to a note</Menu.Item>}
          {props.onDetach && <Menu.Item onClick={props.onDetach}>Open in a window</Menu.Item>}
        </Menu.Dropdown>
      </Menu>
      {isEnlarged && props.onDetach && (
        <button {...named('Open in a window')} onClick={props.onDetach}>
          <ExternalLink />
        </button>
      )}
      <button {...named(isEnlarged ? 'Close' : 'Enlarge')} onClick={() => onEnlarge(!isEnlarged)}>
        {isEnlarged ? <Minimize2 /> : <Maximize2 />}
      </button>
    </div>
  );
});
