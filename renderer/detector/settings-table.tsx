import type { ReactNode } from 'react';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { DataTable } from '../components/data-table.js';
import { NO_VALUE } from '../format.js';
import { formatValue, type Held, verdictOf } from './read-back.js';
import { SettingField } from './setting-field.js';

const MEASURED_DIGITS = 4;

export const keyOf = ({ path }: { path: string }): string => path.slice(path.indexOf('.') + 1);

export function limitsOf({ min, max, unit }: ParameterInfo): string {
  return min === undefined || max === undefined ? '' : `${formatValue(min, unit)} to ${formatValue(max, unit)}`;
}

export function SettingName({ parameter }: { parameter: ParameterInfo }): ReactNode {
  return (
    <>
      {keyOf(parameter).replace(/^dacs\./, '')}
      <small title={parameter.description}>{parameter.description}</small>
    </>
  );
}

/** A value from a device without a link is not shown: it would pass for the present one. */
export function readBackText(held: Held | undefined): string {
  if (!held?.isConnected) return NO_VALUE;
  return formatValue(held.readBack, held.unit, held.code === undefined ? MEASURED_DIGITS : undefined);
}

function Verdict({ held }: { held: Held | undefined }): ReactNode {
  const { tone, word } = verdictOf(held);
  return (
    <small className="verdict" data-tone={tone}>
      {word}
    </small>
  );
}

/** The settings of one plane or device, on their way to the hardware. */
export function SettingsTable({
  parameters,
  held,
}: {
  parameters: ParameterInfo[];
  held: Map<string, Held>;
}): ReactNode {
  const appliedOf = ({ path, unit }: ParameterInfo): string => formatValue(held.get(path)?.applied, unit);
  const readBackOf = ({ path, unit }: ParameterInfo): ReactNode => {
    const value = held.get(path);
    return (
      <span data-read-back={path}>
        {readBackText(value)}
        {value?.isConnected && unit && value.code !== undefined && ` (code ${value.code})`}
        {value && <Verdict held={value} />}
      </span>
    );
  };
  return (
    <DataTable
      rows={parameters}
      columns={[
        { title: 'Setting', isText: true, width: '27%', cell: (parameter) => <SettingName parameter={parameter} /> },
        { title: 'Limits', cell: (parameter) => <span className="remark">{limitsOf(parameter)}</span> },
        {
          title: 'Requested',
          isText: true,
          width: '20%',
          cell: (parameter) => <SettingField key={parameter.path} parameters={[parameter]} label={parameter.path} />,
        },
        { title: 'Applied', width: '13%', cell: appliedOf },
        { title: 'Read back', cell: readBackOf },
      ]}
    />
  );
}
