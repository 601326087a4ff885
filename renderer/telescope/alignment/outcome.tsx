import type { ReactNode } from 'react';
import { counted } from '../../../common/text/format.js';
import type { AlignmentReport } from '../../../common/planes/alignment.js';
import { Notice } from '../../components/notice.js';
import { Panel } from '../../components/panel.js';
import { ConstantsTable, IterationTable } from './alignment-tables.js';
import { ALIGNMENT_METHODS } from './methods.js';

/** How a fit stands. `sequel` says what a converged one means for the plots. */
export function Outcome({ report, sequel }: { report: AlignmentReport; sequel: string }): ReactNode {
  const effort = report.onlyEta
    ? `${report.notes.join(' ')} No plane is moved`
    : `${ALIGNMENT_METHODS[report.method]}, ${counted(report.iterations.length, 'iteration')}`;
  const [tone, title, text] = (
    {
      running: ['busy', 'Aligning…', `${effort} so far.`],
      converged: ['good', 'Converged.', `${effort}. ${sequel}`],
      failed: ['error', 'Alignment failed; the constants are unchanged.', report.reason],
    } as const
  )[report.status];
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
