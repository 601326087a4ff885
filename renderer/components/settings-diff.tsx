import type { ReactNode } from 'react';
import { DataTable } from './data-table.js';
import './parameters.css';

export interface Difference {
  path: string;
  from: string;
  to: string;
}

interface SettingsDiffProps {
  /** As `setups.diff` gives them. */
  differences: readonly Difference[];
  /** What the two sides are: `Run 12`, `Version 3`. */
  fromTitle?: string;
  toTitle?: string;
}

export const NOT_SET = 'not set';
const MAX_VALUE_LENGTH = 200;
/** These name what a whole table is, so they are absent only if the table is. */
const IDENTIFYING_KEY = /^[^.]+\.(chip|kind)$/;

const ownerOf = ({ path }: Difference): string => path.split('.')[0];
const shortened = (text: string): string =>
  text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;

/** A plane or device that only one side has takes one row instead of thirty. */
function condensed(differences: readonly Difference[]): Difference[] {
  const wholes = differences.filter(({ path, from, to }) => IDENTIFYING_KEY.test(path) && [from, to].includes(NOT_SET));
  const owners = new Set(wholes.map(ownerOf));
  const side = (text: string): string => (text === NOT_SET ? 'absent' : text);
  return [
    ...wholes.map((whole) => ({ path: ownerOf(whole), from: side(whole.from), to: side(whole.to) })),
    ...differences.filter((difference) => !owners.has(ownerOf(difference))),
  ];
}

/** The parameters in which two setups differ. */
export function SettingsDiff({ differences, fromTitle = 'Before', toTitle = 'After' }: SettingsDiffProps): ReactNode {
  if (differences.length === 0) return <p className="remark">No setting differs.</p>;
  return (
    <div className="settings-diff">
      <DataTable
        rows={condensed(differences)}
        columns={[
          { title: 'Setting', isText: true, cell: ({ path }) => path },
          { title: fromTitle, isText: true, cell: ({ from }) => <del>{shortened(from)}</del> },
          { title: toTitle, isText: true, cell: ({ to }) => <ins>{shortened(to)}</ins> },
        ]}
      />
    </div>
  );
}
