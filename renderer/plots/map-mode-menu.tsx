import { Menu } from '@mantine/core';
import { ChartColumn, Check } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MapMode } from './map-views.js';

const modesOf = (comparison: string): [MapMode, string][] => [
  ['map', 'Map'],
  ['x', 'Projection on x'],
  ['y', 'Projection on y'],
  ['ratio', `${comparison} to the reference`],
];

interface MapModeMenuProps {
  mode: MapMode;
  hasReference: boolean;
  /** How the map is compared with the reference: `Ratio`. */
  comparison: string;
  onChange: (mode: MapMode) => void;
}

export function MapModeMenu({ mode, hasReference, comparison, onChange }: MapModeMenuProps): ReactNode {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <button title="Projections" aria-label="Projections" data-active={mode !== 'map'}>
          <ChartColumn />
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        {modesOf(comparison).map(([value, label]) => (
          <Menu.Item
            key={value}
            disabled={value === 'ratio' && !hasReference}
            leftSection={<Check size="1rem" visibility={value === mode ? 'visible' : 'hidden'} />}
            onClick={() => onChange(value)}
          >
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
