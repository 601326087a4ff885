import { ActionIcon, Button } from '@mantine/core';
import { Redo2, Undo2 } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { DraftEdit, FormTable } from '../../common/setup/editing.js';
import { messageOf } from '../../common/text/errors.js';
import { counted } from '../../common/text/format.js';
import type { Tone } from '../components/vocabulary.js';
import { Notice } from '../components/notice.js';
import { tell } from '../engine/dialogue.js';
import { useStore } from '../engine/store.js';
import { DiscardButton, DraftNotices } from './draft-notices.js';
import { type Base, drafting, draftOrBase, editDraft, setText } from './draft.js';
import { SaveDialog } from './save-dialog.js';
import { SideView } from './side-view.js';
import { TableForm } from './table-form.js';
import { idOf, TableList } from './table-list.js';
import { TomlEditor, type TomlEditorHandle } from './toml-editor.js';
import { type Report, useReport } from './use-report.js';

const MAX_PROBLEMS_LISTED = 50;

function statusOf(hasDraft: boolean, { problems, failure }: Report): [Tone, string] {
  if (failure) return ['error', `Not checked: ${failure}`];
  if (problems.length > 0) return ['error', counted(problems.length, 'problem')];
  return hasDraft ? ['warning', 'Unsaved draft'] : ['neutral', 'No changes'];
}

/** The drawing, the forms and the text: three views of one draft. */
export function Workbench({ base }: { base: Base }): ReactNode {
  const { draft, isKept, keepProblem, editsUnderWay, generation } = useStore(drafting, (state) => state);
  const shown = draftOrBase(draft, base);
  const report = useReport(shown, base.baseVersion, generation);
  const [selectedId, setSelectedId] = useState('');
  const [isSaving, setSaving] = useState(false);
  const editor = useRef<TomlEditorHandle>(null);

  const isBehind = editsUnderWay > 0 || !report.isCurrent;
  const tables = report.lastForm?.tables ?? [];
  const selected = tables.find((table) => idOf(table) === selectedId) ?? tables.at(0);
  const select = (table: FormTable | undefined): void => {
    if (table) setSelectedId(idOf(table));
    if (table?.line) editor.current?.reveal(table.line);
  };
  const edit = (change: DraftEdit): void =>
    void editDraft(change, base).catch((error: unknown) =>
      tell({ tone: 'error', title: 'The edit was not made.', text: messageOf(error) }),
    );
  const [tone, status] = statusOf(draft !== null, report);
  const drawn = report.lastOutcome;

  return (
    <>
      <DraftNotices draft={draft} base={base} />
      {report.outcome?.notes?.map((note) => (
        <Notice key={note} tone="warning" title="Note:">
          {note}
        </Notice>
      ))}
      <div className="workbench">
        <div className="workbench-forms">
          {drawn && drawn.geometry.planes.length > 0 && (
            <section className="panel" aria-label="Geometry">
              {!report.outcome && <p className="remark drawing-remark">As it was before the problem</p>}
              <SideView
                geometry={drawn.geometry}
                serials={drawn.serials}
                selected={selected?.keys[1]}
                onSelect={(name) => select(tables.find(({ keys }) => keys[1] === name))}
              />
            </section>
          )}
          <div className="panel form-panel">
            <TableList
              report={report}
              selected={selected}
              onSelect={select}
              onAdd={(change, id) => editDraft(change, base).then(() => setSelectedId(id))}
            />
            {selected && (
              <TableForm key={idOf(selected)} table={selected} report={report} isBehind={isBehind} onEdit={edit} />
            )}
          </div>
        </div>
        <section className="panel text-panel" aria-label="Text">
          <header>
            <p>
              <b className="toned" data-tone={tone} role="status" aria-label="Draft">
                {status}
              </b>{' '}
              {draft && (
                <span className="remark" title={keepProblem ?? undefined}>
                  {isKept ? 'kept by the engine' : 'kept in this browser'}
                </span>
              )}
            </p>
            <ActionIcon variant="default" aria-label="Undo" title="Undo" onClick={() => editor.current?.undo()}>
              <Undo2 size="1rem" />
            </ActionIcon>
            <ActionIcon variant="default" aria-label="Redo" title="Redo" onClick={() => editor.current?.redo()}>
              <Redo2 size="1rem" />
            </ActionIcon>
            <DiscardButton id={draft?.id} size="xs" />
            <Button size="xs" variant={draft ? 'filled' : 'default'} onClick={() => setSaving(true)}>
              Review and save
            </Button>
          </header>
          <TomlEditor
            // Undo must not lead back into another draft, or behind somebody else's version.
            key={`${generation}/${draft?.baseVersion ?? base.baseVersion}`}
            ref={editor}
            text={shown.text}
            problems={report.isCurrent ? report.problems : undefined}
            onChange={(text) => setText(text, base)}
          />
          {report.problems.length > 0 && (
            <div className="problem-list" role="group" aria-label="Problems">
              {report.problems.slice(0, MAX_PROBLEMS_LISTED).map(({ line, column, path, problem, remedy }, index) => (
                <button key={index} onClick={() => editor.current?.reveal(line, column)}>
                  <b>{[`Line ${line}`, path].filter(Boolean).join(', ')}:</b> {problem}. {remedy}.
                </button>
              ))}
            </div>
          )}
        </section>
      </div>
      {isSaving && (
        <SaveDialog draft={draft} base={base} report={report} isBehind={isBehind} onClose={() => setSaving(false)} />
      )}
    </>
  );
}
