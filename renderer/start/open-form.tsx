import { Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ActionButton } from '../components/action-button.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';
import { AnalysisForm } from './analysis-form.js';
import { TYPING_PAUSE_MS, useFileChoice } from './file-choice.js';
import { FileReports } from './file-reports.js';
import { flagValues } from '../components/flag-values.js';
import { PathsField, pathsIn } from './paths-field.js';

/** Takes the files first: what else is asked for depends on what the engine finds in them. */
export function OpenForm(): ReactNode {
  const [choice, edit] = useFileChoice();
  const [settled] = useDebouncedValue(choice.hitPaths, TYPING_PAUSE_MS);
  const [settledColumns] = useDebouncedValue(choice.columns, TYPING_PAUSE_MS);
  const [paths, columns] = [pathsIn(settled), flagValues('--columns', settledColumns)];
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['inspection', paths, columns],
    queryFn: paths.length === 0 ? skipToken : () => api.analysis.inspect.query({ paths, columns }),
    gcTime: 0,
  });
  return (
    <Panel title="Analyse files" remark="Paths are on the machine that runs the engine.">
      <div className="stack">
        <PathsField
          label="Data files"
          description="One path a line: hits or events for any pipeline, or a Beamdesk raw file. A run's pixel hits may be in several formats. Give per-plane files in the geometry's order."
          required
          multiple
          value={choice.hitPaths}
          onChange={(hitPaths) => edit({ hitPaths })}
        />
        <details>
          <summary>A table's own columns{columns.length > 0 && <b>: {columns.join('; ')}</b>}</summary>
          <Textarea
            label="Columns"
            description="As --columns takes them: the names, units and counting of a CSV, HDF5 or ROOT table"
            placeholder="plane=Layer:from1, time=TS:25ns"
            autosize
            spellCheck={false}
            value={choice.columns}
            onChange={(event) => edit({ columns: event.target.value })}
          />
        </details>
        {error ? (
          <>
            <Notice tone="error" title="These files cannot be opened.">
              {error.message}{' '}
              <ActionButton size="compact-xs" variant="default" onClick={() => void refetch()}>
                Look again
              </ActionButton>
            </Notice>
            {/* Each file's report would only repeat what is wrong with the Columns field. */}
            {!error.message.startsWith('--columns') && <FileReports paths={paths} columns={columns} />}
          </>
        ) : data ? (
          <AnalysisForm
            key={data.pipeline}
            inspection={data}
            paths={paths}
            columns={columns}
            isOutdated={settled !== choice.hitPaths || settledColumns !== choice.columns}
            choice={choice}
            onEdit={edit}
          />
        ) : (
          isFetching && <p className="remark">Looking at the files…</p>
        )}
      </div>
    </Panel>
  );
}
