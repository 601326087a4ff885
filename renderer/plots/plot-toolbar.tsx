import { Menu } from '@mantine/core';
import { Download, Maximize2, Minimize2, ZoomOut } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { ExportFormat } from './export-figure.js';

interface PlotToolbarProps {
  log: boolean;
  isZoomed: boolean;
  isEnlarged: boolean;
  onLog: (log: boolean) => void;
  onZoom: (zoom: null) => void;
  onEnlarge: (isEnlarged: boolean) => void;
  onExport: (format: ExportFormat) => void;
}

const named = (name: string): { title: string; 'aria-label': string } => ({ title: name, 'aria-label': name });

export const PlotToolbar = memo(function PlotToolbar(props: PlotToolbarProps): ReactNode {
  const { log, isZoomed, isEnlarged, onLog, onZoom, onEnlarge, onExport } = props;
  return (
    <div className="plot-toolbar">
      <button {...named('Reset zoom')} disabled={!isZoomed} data-active={isZoomed} onClick={() => onZoom(null)}>
        <ZoomOut />
      </button>
      <button {...named('Log scale')} aria-pressed={log} data-active={log} onClick={() => onLog(!log)}>
        log
      </button>
      <Menu position="bottom-end">
        <Menu.Target>
          <button {...named('Export')}>
            <Download />
          </button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => onExport('png')}>Save as PNG</Menu.Item>
          <Menu.Item onClick={() => onExport('svg')}>Save as SVG</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <button {...named(isEnlarged ? 'Close' : 'Enlarge')} onClick={() => onEnlarge(!isEnlarged)}>
        {isEnlarged ? <Minimize2 /> : <Maximize2 />}
      </button>
    </div>
  );
});
