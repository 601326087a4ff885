import { Autocomplete, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAnalysisList } from '../engine/analyses.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { describeSource } from '../components/vocabulary.js';
import { formatDateTime } from '../format.js';
import { BrowseButton } from '../components/browse-button.js';
import { useCatalogue } from '../engine/run-queries.js';

const OFFERED = 15;

interface OriginFieldProps {
  label: string;
  /** Also offers to mask nothing. */
  isMasks?: boolean;
  value: string;
  onChange: (origin: string) => void;
}

/** Names a geometry: one that the campaign has stored, or a file. */
export function OriginField({ label, isMasks, value, onChange }: OriginFieldProps): ReactNode {
  const version = useControl(({ setup }) => setup.version);
  const { data: alignments = [] } = useCatalogue(['alignments'], async () =>
    (await api.setups.alignments.query())
      .filter(({ report }) => report.status === 'converged')
      .map(({ version: number, run, createdAtMs }) => [
        `alignment/${number}`,
        `${run ? `of run ${run}, ` : ''}${formatDateTime(createdAtMs)}`,
      ]),
  );
  const analyses = (useAnalysisList().data ?? [])
    .filter(({ status, tracks }) => status === 'complete' && tracks !== null)
    .map(({ id, source }) => [`analysis/${id}`, describeSource(source)]);
  const remarks = Object.fromEntries([
    ...(isMasks ? [['none', 'only the pixels switched off on the chip']] : []),
    [`setup/${version}`, 'the open setup'],
    ...alignments.slice(0, OFFERED),
    ...analyses.slice(0, OFFERED),
  ]) as Record<string, string>;
  return (
    <Group align="end" gap="xs">
      <Autocomplete
        label={label}
        description="alignment/N, analysis/N, run/N, setup/N or a Corryvreckan geometry"
        placeholder="As recorded"
        size="xs"
        flex={1}
        spellCheck={false}
        comboboxProps={{ keepMounted: false }}
        data={Object.keys(remarks)}
        renderOption={({ option }) => (
          <span>
            {option.value} <span className="remark">{remarks[option.value]}</span>
          </span>
        )}
        value={value}
        onChange={onChange}
      />
      <BrowseButton
        size="xs"
        title={`Choose a file for: ${label}`}
        multiple={false}
        onChosen={([path]) => onChange(path)}
      />
    </Group>
  );
}
