import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { DraftEdit, FormField, FormTable } from '../../common/setup/editing.js';
import { ParameterField } from '../components/parameter-field.js';
import { useExpertLockReason } from './expert-lock.js';
import type { Report } from './use-report.js';

export const titleOf = ({ keys }: FormTable): string => keys.at(-1) ?? 'general';

/** Whether a problem's or a difference's path lies at or under this one. */
export const isUnder = (path: string, owner: string): boolean => path === owner || path.startsWith(`${owner}.`);

interface TableFormProps {
  table: FormTable;
  report: Report;
  /** The report has yet to catch up with an edit. */
  isBehind: boolean;
  onEdit: (edit: DraftEdit) => void;
}

/** The fields of one table of the setup. */
export function TableForm({ table, report, isBehind, onEdit }: TableFormProps): ReactNode {
  const lockReason = useExpertLockReason();
  const [entered, setEntered] = useState<Partial<Record<string, string>>>({});
  if (!isBehind && Object.keys(entered).length > 0) setEntered({});
  // What the text sets comes first, in an order that holds still while the form is open.
  const [written] = useState(() => new Set(table.fields.flatMap(({ path, text }) => (text ? path : []))));
  const fields = table.fields.toSorted((a, b) => Number(written.has(b.path)) - Number(written.has(a.path)));
  const syntaxReason = report.form ? undefined : 'Mend the text first: it is not TOML.';

  const fieldOf = (field: FormField): ReactNode => {
    const problem = report.problems.find(({ path }) => isUnder(path, field.path));
    return (
      <ParameterField
        key={field.path}
        parameter={field}
        label={field.keys.slice(table.keys.length).join('.')}
        value={entered[field.path] ?? field.text}
        problem={problem && `${problem.problem}. ${problem.remedy}.`}
        isChanged={field.text !== '' && report.lastOutcome?.differences.some(({ path }) => path === field.path)}
        lockedBecause={syntaxReason ?? (field.isExpert ? lockReason : undefined)}
        onChange={(value) => {
          onEdit({ kind: 'set', keys: field.keys, value });
          setEntered({ ...entered, [field.path]: value });
        }}
      />
    );
  };
  const [everyday, expert] = [false, true].map((flag) => fields.filter(({ isExpert }) => isExpert === flag));
  return (
    <section className="table-form" aria-label={`Form of ${titleOf(table)}`}>
      <header>
        <h2>{titleOf(table)}</h2>
        <p className="remark">{table.variant}</p>
        {table.isRemovable && (
          <Button
            size="compact-xs"
            variant="default"
            disabled={(syntaxReason ?? lockReason) !== undefined}
            title={syntaxReason ?? lockReason}
            onClick={() => onEdit({ kind: 'remove', keys: table.keys })}
          >
            Remove {titleOf(table)}
          </Button>
        )}
      </header>
      {everyday.map(fieldOf)}
      {expert.length > 0 && <h3>Expert settings{lockReason && ', locked'}</h3>}
      {expert.map(fieldOf)}
    </section>
  );
}
