import { TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { parameterText } from '../../common/parameters/parameter-text.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { DataTable } from '../components/data-table.js';
import { NOT_SET } from '../components/settings-diff.js';

export const settingText = ({ value, unit }: ParameterInfo): string => parameterText(value, unit) || NOT_SET;

export function SettingsList({ parameters }: { parameters: readonly ParameterInfo[] }): ReactNode {
  const [filter, setFilter] = useState('');
  const wanted = filter.trim().toLowerCase();
  const rows = parameters.filter(({ path, description }) => `${path} ${description}`.toLowerCase().includes(wanted));
  return (
    <>
      <TextInput
        type="search"
        aria-label="Filter settings"
        placeholder="Filter"
        size="xs"
        w="18rem"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <DataTable
        rows={rows}
        columns={[
          { title: 'Setting', isText: true, width: '17rem', cell: ({ path }) => path },
          {
            title: 'Value',
            isText: true,
            width: '17rem',
            cell: (parameter) => settingText(parameter).slice(0, 200),
          },
          { title: 'Meaning', isText: true, cell: ({ description }) => <span className="remark">{description}</span> },
        ]}
      />
    </>
  );
}
