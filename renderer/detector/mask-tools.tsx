import { Button } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { MaskEdit } from '../../common/setup/editing.js';
import type { Plane } from '../../common/geometry/geometry.js';
import { numberIn, problemIn } from '../../common/parameters/parameter-text.js';
import { ActionButton } from '../components/action-button.js';
import { DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { ParameterField } from '../components/parameter-field.js';
import { useAction } from '../engine/action.js';
import { api, type ApiOutputs, queryClient } from '../engine/api.js';
import { ask } from '../engine/dialogue.js';
import { useControl } from '../engine/live.js';
import { formatCount, formatDateTime, formatNumber, formatRate } from '../format.js';
import type { PixelBlock } from '../plots/picking.js';

const MAX_HOT_PIXELS_LISTED = 8;

export const refreshMaskHistory = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['mask-edits'] });

/** For the keyboard, and for whole columns and rows. */
export function PixelEntry({ plane, onPick }: { plane: Plane; onPick: (block: PixelBlock) => void }): ReactNode {
  const [texts, setTexts] = useState(['', '']);
  const shapes = [plane.columns, plane.rows].map((size) => ({ type: 'integer', min: 0, max: size - 1 }) as const);
  const pick = (): void => {
    if (texts.join('') === '' || texts.some((text, axis) => problemIn(text, shapes[axis]))) return;
    const [columns, rows] = texts.map((text, axis): [number, number] =>
      text === '' ? [0, shapes[axis].max] : [numberIn(text, shapes[axis]), numberIn(text, shapes[axis])],
    );
    onPick({ columns, rows });
  };
  return (
    <form
      className="field-row"
      onSubmit={(event) => {
        event.preventDefault();
        pick();
      }}
    >
      {['Column', 'Row'].map((label, axis) => (
        <div key={label}>
          <p className="remark">{label}</p>
          <ParameterField
            isBare
            parameter={shapes[axis]}
            label={label}
            placeholder="all"
            value={texts[axis]}
            onChange={(text) => setTexts(texts.with(axis, text))}
          />
        </div>
      ))}
      {/* Never disabled: the click that leaves a field is the one that enters its value. */}
      <Button size="xs" variant="default" type="submit">
        Pick
      </Button>
    </form>
  );
}

export function HotPixels({ plane, onFound }: { plane: Plane; onFound: (pixels: number[]) => void }): ReactNode {
  const [found, setFound] = useState<ApiOutputs['masks']['suggest']>();
  const find = useAction('Find hot pixels', () => api.masks.suggest.query({ plane: plane.name }), {
    showsProblem: true,
    onSuccess: (result) => {
      setFound(result);
      onFound(result.pixels.map(({ pixel }) => pixel));
    },
  });
  const count = found?.pixels.length ?? 0;
  return (
    <div className="stack">
      <div className="mask-row">
        <Button size="xs" variant="default" loading={find.isPending} onClick={() => find.run()}>
          Find hot pixels
        </Button>
        <p className="remark">
          {find.problem ??
            (found
              ? `${formatCount(count)} found in ${formatNumber(found.exposureS)} s of run ${found.run}`
              : 'Those far above their neighbours; the beam spot is left alone')}
        </p>
      </div>
      {found && count > 0 && (
        <DataTable
          rows={found.pixels.slice(0, MAX_HOT_PIXELS_LISTED)}
          columns={[
            { title: 'Column', cell: ({ pixel }) => pixel % plane.columns },
            { title: 'Row', cell: ({ pixel }) => Math.floor(pixel / plane.columns) },
            { title: 'Hits', cell: ({ hits }) => formatCount(hits) },
            { title: 'Mean rate', cell: ({ hits }) => formatRate(hits / found.exposureS) },
          ]}
        />
      )}
    </div>
  );
}

const summaryOf = ({ added, removed, kind }: MaskEdit): string =>
  [
    added.length > 0 && `${formatCount(added.length)} masked`,
    removed.length > 0 && `${formatCount(removed.length)} unmasked`,
  ]
    .filter(Boolean)
    .join(', ') + ` (${kind})`;

export function MaskHistory({ plane }: { plane: string }): ReactNode {
  const version = useControl(({ setup }) => setup.version);
  const { data: edits = [] } = useQuery({
    queryKey: ['mask-edits', plane, version],
    queryFn: () => api.masks.history.query({ plane }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const undo = useAction('Undo', (id: number, force) => api.masks.undo.mutate({ id, force }), {
    onSuccess: refreshMaskHistory,
  });
  const confirmUndo = async (edit: MaskEdit): Promise<void> => {
    const text = `${summaryOf(edit)}: “${edit.reason}”. Later edits stay.`;
    if (await ask({ title: 'Undo this edit?', text, confirm: 'Undo' })) undo.run(edit.id);
  };
  return (
    <Panel title="Mask history" remark={edits.length === 0 ? `No mask of ${plane} has been edited here.` : undefined}>
      {edits.map((edit) => (
        <div key={edit.id} className="mask-row mask-edit">
          <p>
            <b>{summaryOf(edit)}</b> {edit.reason}
            <small>
              {edit.author} · {formatDateTime(edit.atMs)} · version {edit.setupVersion}
            </small>
          </p>
          <ActionButton size="compact-xs" variant="default" onClick={() => void confirmUndo(edit)}>
            Undo
          </ActionButton>
        </div>
      ))}
    </Panel>
  );
}
