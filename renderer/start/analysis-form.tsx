import { Button, Checkbox, Group, NativeSelect, SimpleGrid } from '@mantine/core';
import { useDebouncedValue, useLocalStorage } from '@mantine/hooks';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FileInspection } from '../../common/review/analysis.js';
import type { BackendChoice } from '../../common/trigger/trigger.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { ConstantFields, constantsOf } from '../components/constant-fields.js';
import { Notice } from '../components/notice.js';
import { FIELD_LOOKS, ParameterField } from '../components/parameter-field.js';
import { optionsOf } from '../components/vocabulary.js';
import { api, type ApiInputs } from '../engine/api.js';
import { type FileDraft, usePipelineEntry } from '../engine/pipeline-entry.js';
import { capitalised, counted } from '../format.js';
import { type FileChoice, TYPING_PAUSE_MS } from './file-choice.js';
import { FileReports } from './file-reports.js';
import { PathsField, pathsIn } from './paths-field.js';
import { masksOf, ReadingFields, readingOf } from './reading-fields.js';
import { useStart } from './use-start.js';

const BACKENDS: Record<BackendChoice, string> = {
  auto: 'Automatic',
  gpu: 'GPU',
  vulkan: 'GPU through Vulkan',
  cpu: 'CPU',
};

interface AnalysisFormProps {
  inspection: FileInspection;
  paths: string[];
  columns: string[];
  /** Other paths have been typed since the inspection. */
  isOutdated: boolean;
  choice: FileChoice;
  onEdit: (change: Partial<FileChoice>) => void;
}

/** Of what is remembered, only the further files that these files take. */
function furtherFiles({ needs }: FileInspection, draft: FileDraft): { geometryPath?: string; decoderPaths?: string[] } {
  const given = (key: keyof FileDraft['paths']): string[] =>
    needs.some((need) => need.key === key) ? pathsIn(draft.paths[key]) : [];
  const decoderPaths = given('decoderPaths');
  return {
    geometryPath: given('geometryPath').at(0),
    decoderPaths: decoderPaths.length > 0 ? decoderPaths : undefined,
  };
}

function requestOf(
  { inspection, paths, columns, choice }: AnalysisFormProps,
  draft: FileDraft,
): ApiInputs['analysis']['open'] {
  return {
    paths,
    ...furtherFiles(inspection, draft),
    reading: inspection.joinsSources ? { ...readingOf(choice.reading), columns } : undefined,
    changes: inspection.parameters.flatMap(({ path }) => (draft.texts[path] ? { path, value: draft.texts[path] } : [])),
    align: inspection.canAlign && choice.align,
    ...(inspection.canAlign && constantsOf(choice.constants)),
    backend: choice.backend,
  };
}

/** Asks for what the inspected files need, and remembers the answers for each pipeline. */
export function AnalysisForm(props: AnalysisFormProps): ReactNode {
  const { inspection, paths, columns, isOutdated, choice, onEdit } = props;
  const { pipeline, title, format, needs, parameters, asked, canAlign, joinsSources } = inspection;
  const { firstDraftOf } = usePipelineEntry(pipeline);
  const [draft, setDraft] = useLocalStorage<FileDraft>({
    key: `beamdesk-open/${pipeline}`,
    defaultValue: firstDraftOf?.(choice) ?? { paths: {}, texts: {} },
    getInitialValueInEffect: false,
  });
  const { start, canStart, isStarting, problem } = useStart(async () =>
    api.analysis.open.mutate(requestOf(props, draft)),
  );
  const [settledDraft] = useDebouncedValue(draft.paths, TYPING_PAUSE_MS);
  const [maskDir] = useDebouncedValue(choice.reading.maskDir, TYPING_PAUSE_MS);
  const { geometryPath, decoderPaths } = furtherFiles(inspection, { ...draft, paths: settledDraft });

  const others = parameters.filter(({ path }) => !asked.includes(path));
  const othersSet = others.filter(({ path }) => draft.texts[path]);
  const field = (parameter: ParameterInfo): ReactNode => (
    <ParameterField
      key={parameter.path}
      parameter={parameter}
      label={capitalised(parameter.path.replaceAll('_', ' '))}
      value={draft.texts[parameter.path] ?? ''}
      onChange={(text) => setDraft({ ...draft, texts: { ...draft.texts, [parameter.path]: text } })}
    />
  );
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        start();
      }}
    >
      <p role="status" aria-label="Recognised">
        <b>{title}</b>: {counted(paths.length, 'file')}, {format}
      </p>
      <FileReports paths={paths} columns={columns} decoderPaths={decoderPaths} />
      {needs.map(({ key, title: label, description, isRequired }) => (
        <PathsField
          key={key}
          label={label}
          description={description}
          required={isRequired}
          multiple={key === 'decoderPaths'}
          value={draft.paths[key] ?? ''}
          onChange={(text) => setDraft({ ...draft, paths: { ...draft.paths, [key]: text } })}
        />
      ))}
      {joinsSources && geometryPath && (
        <FileReports paths={[geometryPath]} {...masksOf({ ...choice.reading, maskDir })} />
      )}
      <SimpleGrid cols={3}>
        {parameters.filter(({ path }) => asked.includes(path)).map(field)}
        <NativeSelect
          {...FIELD_LOOKS}
          label="Back end"
          description="Automatic takes a hardware GPU, else the CPU"
          data={optionsOf(BACKENDS)}
          value={choice.backend}
          onChange={(event) => onEdit({ backend: event.target.value as BackendChoice })}
        />
      </SimpleGrid>
      {others.length > 0 && (
        <details>
          <summary>
            More settings
            {othersSet.length > 0 && (
              <b>: {othersSet.map(({ path }) => `${path} = ${draft.texts[path]}`).join(', ')}</b>
            )}
          </summary>
          <SimpleGrid cols={3}>{others.map(field)}</SimpleGrid>
        </details>
      )}
      {joinsSources && <ReadingFields draft={choice.reading} onChange={(reading) => onEdit({ reading })} />}
      {canAlign && <ConstantFields draft={choice.constants} onChange={(constants) => onEdit({ constants })} />}
      <Group gap="xl">
        <Button
          type="submit"
          leftSection={<Play size="1rem" />}
          disabled={!canStart || isOutdated}
          loading={isStarting}
        >
          Start analysis
        </Button>
        {canAlign && (
          <Checkbox
            label="Mask hot pixels and align first"
            checked={choice.align}
            onChange={(event) => onEdit({ align: event.target.checked })}
          />
        )}
      </Group>
      {problem !== undefined && (
        <Notice tone="error" title="The analysis did not start.">
          {problem}
        </Notice>
      )}
    </form>
  );
}
