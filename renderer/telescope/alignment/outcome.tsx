import type { ReactNode } from 'react';
import { counted } from '../../../common/text/format.js';
import { unplacedNames } from '../../../common/planes/alignment-text.js';
import type { AlignmentReport } from '../../../common/planes/alignment.js';
import { Notice } from '../../components/notice.js';
import { Panel } from '../../components/panel.js';
import { ConstantsTable, FittedTable, IterationTable } from './alignment-tables.js';
import { ALIGNMENT_METHODS } from './methods.js';

/** How a fit stands. `sequel` says what a converged one means for the plots. */
export function Outcome({ report, sequel }: { report: AlignmentReport; sequel: string }): ReactNode {
  const effort = report.onlyEta
    ? `${report.notes.join(' ')} No plane is moved`
    : `${ALIGNMENT_METHODS[report.method]}, ${counted(report.iterations.length, 'iteration')}`;
  const unplaced = unplacedNames(report);
  const [tone, title, text] = (
    {
      running: ['busy', 'Aligning…', `${effort} so far.`],
      converged: ['good', 'Converged.', `${effort}. ${sequel}`],
      partly: ['warning', `Converged without ${unplaced.join(', ')}.`, `${effort}. ${sequel} The notes below say why.`],
      failed: ['error', 'Alignment failed; the constants are unchanged.', report.reason],
    } as const
  )[unplaced.length > 0 ? 'partly' : report.status];
  return (
    <Notice tone={tone} title={title}>
      {text}
    </Notice>
  );
}

export function FitDetails({ report }: { report: AlignmentReport }): ReactNode {
  if (report.onlyEta) return null;
  return (
    <>
      {report.status === 'converged' && <ConstantsTable report={report} />}
      {report.planes && <FittedTable fits={report.planes} after={report.after} />}
      <div className="columns">
        <IterationTable report={report} />
        <Panel title="Notes" remark={report.notes.length === 0 ? 'None.' : undefined}>
          <ul className="notes">
            {report.notes.map((note, index) => (
              <li key={index}>{note}</li>
            ))}
          </ul>
        </Panel>
      </div>
    </>
  );
}
