import { useDebouncedValue } from '@mantine/hooks';
import { skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ActionButton } from '../components/action-button.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';
import { AnalysisForm } from './analysis-form.js';
import { useFileChoice } from './file-choice.js';
import { PathsField, pathsIn } from './paths-field.js';

const TYPING_PAUSE_MS = 300;

/** Takes the files first: what else is asked for depends on what the engine finds in them. */
export function OpenForm(): ReactNode {
  const [choice, edit] = useFileChoice();
  const [settled] = useDebouncedValue(choice.hitPaths, TYPING_PAUSE_MS);
  const paths = pathsIn(settled);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['inspection', paths],
    queryFn: paths.length === 0 ? skipToken : () => api.analysis.inspect.query({ paths }),
    gcTime: 0,
  });
  return (
    <Panel title="Analyse files" remark="Paths are on the machine that runs the engine.">
      <div className="stack">
        <PathsField
          label="Data files"
          description="One path a line: hits or events for any pipeline, or a Beamdesk raw file. Give per-plane files in the geometry's order."
          required
          multiple
          value={choice.hitPaths}
          onChange={(hitPaths) => edit({ hitPaths })}
        />
        {error ? (
          <Notice tone="error" title="These files cannot be opened.">
            {error.message}{' '}
            <ActionButton size="compact-xs" variant="default" onClick={() => void refetch()}>
              Look again
            </ActionButton>
          </Notice>
        ) : data ? (
          <AnalysisForm
            key={data.pipeline}
            inspection={data}
            paths={paths}
            isOutdated={settled !== choice.hitPaths}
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
