import { Button, NativeSelect, TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DraftEdit, FormTable, TableTemplate } from '../../common/setup/editing.js';
import { useAction } from '../engine/action.js';
import { capitalised } from '../format.js';
import { Dialog } from './dialog.js';
import { useExpertLockReason } from './expert-lock.js';
import { isUnder, titleOf } from './table-form.js';
import type { Report } from './use-report.js';

export const idOf = ({ keys }: Pick<FormTable, 'keys'>): string => keys.join('.');
const groupOf = ({ keys }: FormTable): string => (keys.length > 1 ? keys[0] : 'sections');

interface AddProps {
  templates: TableTemplate[];
  onAdd: (edit: DraftEdit, id: string) => Promise<void>;
  onClose: () => void;
}

function AddDialog({ templates, onAdd, onClose }: AddProps): ReactNode {
  const [template, setTemplate] = useState(templates[0]);
  const [name, setName] = useState('');
  const keys = template.needsName ? [template.section, name.trim()] : [template.section];
  const add = useAction('Add', () => onAdd({ kind: 'add', template: template.id, name }, idOf({ keys })), {
    onSuccess: onClose,
    showsProblem: true,
  });
  const data = [...new Set(templates.map(({ section }) => section))].map((group) => ({
    group: capitalised(group),
    items: templates.flatMap(({ id, section, variant }) =>
      section === group ? { value: id, label: variant ?? section } : [],
    ),
  }));
  return (
    <Dialog title="Add to the setup" confirm="Add" onConfirm={() => add.run()} onClose={onClose}>
      <NativeSelect
        label="Kind"
        data={data}
        value={template.id}
        onChange={(event) => setTemplate(templates.find(({ id }) => id === event.target.value)!)}
      />
      <TextInput
        label="Name"
        data-autofocus
        disabled={!template.needsName}
        value={name}
        error={add.problem}
        onChange={(event) => setName(event.target.value)}
      />
    </Dialog>
  );
}

interface TableListProps {
  report: Report;
  selected: FormTable | undefined;
  onSelect: (table: FormTable) => void;
  onAdd: AddProps['onAdd'];
}

/** The setup's tables, marked where they have a problem or a change. */
export function TableList({ report, selected, onSelect, onAdd }: TableListProps): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const lockReason = useExpertLockReason();
  const tables = report.lastForm?.tables ?? [];
  const markOf = (table: FormTable): ReactNode => {
    const isOwn = ({ path }: { path: string }): boolean =>
      table.keys.length > 0 ? isUnder(path, titleOf(table)) : table.fields.some((field) => field.path === path);
    if (report.problems.some(isOwn)) return <i data-tone="error">problem</i>;
    return report.lastOutcome?.differences.some(isOwn) && <i data-tone="warning">edited</i>;
  };
  return (
    <div className="table-list" role="group" aria-label="Parts of the setup">
      <Button
        size="compact-xs"
        variant="default"
        leftSection={<Plus size="0.9rem" aria-hidden />}
        disabled={!report.form || lockReason !== undefined}
        title={lockReason}
        onClick={() => setAdding(true)}
      >
        Add a part
      </Button>
      {[...new Set(tables.map(groupOf))].map((group) => (
        <div key={group}>
          <p>{group}</p>
          {tables
            .filter((table) => groupOf(table) === group)
            .map((table) => (
              <button key={idOf(table)} aria-pressed={table === selected} onClick={() => onSelect(table)}>
                <span>{titleOf(table)}</span> {markOf(table)}
              </button>
            ))}
        </div>
      ))}
      {isAdding && report.form && (
        <AddDialog templates={report.form.templates} onAdd={onAdd} onClose={() => setAdding(false)} />
      )}
    </div>
  );
}
