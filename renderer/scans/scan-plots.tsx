import { MultiSelect } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import { curvesOf, xAxisOf } from '../../common/procedures/scan-curves.js';
import type { Quantity } from '../../common/procedures/scan-quantities.js';
import type { Scan } from '../../common/procedures/scans.js';
import { wordFilter } from '../components/word-filter.js';
import { XyPlot } from '../plots/xy-plot.js';

const MAX_FURTHER_PLOTS = 12;

function ScanPlot({ scan, quantity }: { scan: Scan; quantity: Quantity }): ReactNode {
  const { title, y, caption } = quantity;
  const [x, series] = useMemo(() => [xAxisOf(scan), curvesOf(scan, quantity)] as const, [scan, quantity]);
  const emptyReason = 'No point has been taken yet';
  return <XyPlot {...{ title, caption, x, y, series, emptyReason }} origin={`Scan ${scan.id}, ${scan.mode}`} />;
}

export function ScanPlots({ scan, quantities }: { scan: Scan; quantities: Quantity[] }): ReactNode {
  if (quantities.length === 0) return null;
  return (
    <div className="plot-grid">
      {quantities.map((quantity) => (
        <ScanPlot key={quantity.id} scan={scan} quantity={quantity} />
      ))}
    </div>
  );
}

interface QuantityPickerProps {
  offered: Quantity[];
  chosen: Quantity[];
  onChange: (ids: string[]) => void;
}

export function QuantityPicker({ offered, chosen, onChange }: QuantityPickerProps): ReactNode {
  const groups = [...new Set(offered.map(({ group }) => group))].map((group) => ({
    group,
    items: offered.filter((one) => one.group === group).map(({ id, title }) => ({ value: id, label: title })),
  }));
  return (
    <MultiSelect
      aria-label="Further plots"
      placeholder="Plot another result: type to find it"
      nothingFoundMessage="No result with values has such a name"
      size="xs"
      searchable
      filter={wordFilter}
      maxValues={MAX_FURTHER_PLOTS}
      comboboxProps={{ keepMounted: false }}
      data={groups}
      value={chosen.map(({ id }) => id)}
      onChange={onChange}
    />
  );
}
