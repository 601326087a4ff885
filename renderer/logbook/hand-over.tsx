import { Button, NativeSelect, Textarea, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { MAX_NOTE_CHARACTERS, type ShiftReport } from '../../common/logbook/logbook.js';
import { reportPage } from '../../common/logbook/report-page.js';
import { ActionButton } from '../components/action-button.js';
import { DataTable } from '../components/data-table.js';
import { lengthProblem } from '../components/length-problem.js';
import { Panel } from '../components/panel.js';
import { useAction } from '../engine/action.js';
import { api, queryClient } from '../engine/api.js';
import { useKept } from '../engine/kept.js';
import { usePolled } from '../engine/polled.js';
import { signAs } from '../engine/signature.js';
import { formatDateTime } from '../format.js';
import { fileNameOf, saveAs } from '../plots/save-file.js';

const PERIOD_MS = 5000;
const BLANK = { to: '', plan: '' };

function Report({ report }: { report: ShiftReport }): ReactNode {
  return (
    <section className="panel report" aria-label="Report">
      <h2>{report.title}</h2>
      {report.sections.map(({ title, columns, rows, remark }) => (
        <div key={title}>
          <h3>{title}</h3>
          {rows.length > 0 && (
            <DataTable
              isFitted
              columns={columns.map((name, at) => ({ title: name, isText: true, cell: (row: string[]) => row[at] }))}
              rows={rows}
            />
          )}
          <p className={columns.length > 0 ? 'remark' : undefined}>{remark}</p>
        </div>
      ))}
    </section>
  );
}

function HandOverForm({ onHandedOver }: { onHandedOver: (atMs: number) => void }): ReactNode {
  const [form, setForm] = useKept('hand-over', BLANK);
  const handOver = useAction('Hand over', async () => {
    const { atMs } = await api.logbook.handOver.mutate(form);
    setForm(BLANK);
    await signAs(form.to);
    await queryClient.invalidateQueries({ queryKey: ['notes'] });
    onHandedOver(atMs);
  });
  return (
    <Panel
      title="End the shift"
      remark="Closes this report and begins the next. Your windows then sign with the new name."
    >
      <div className="stack">
        <TextInput
          label="Who takes over"
          maxLength={100}
          value={form.to}
          onChange={(event) => setForm({ ...form, to: event.target.value })}
        />
        <Textarea
          label="Remaining plan"
          rows={6}
          resize="vertical"
          error={lengthProblem(form.plan, MAX_NOTE_CHARACTERS)}
          value={form.plan}
          onChange={(event) => setForm({ ...form, plan: event.target.value })}
        />
        <ActionButton disabled={form.to.trim() === '' || handOver.isPending} onClick={() => handOver.run()}>
          Hand over
        </ActionButton>
      </div>
    </Panel>
  );
}

export function HandOver(): ReactNode {
  const [toMs, setToMs] = useState<number>();
  const { data: report, error } = usePolled(
    ['report', toMs],
    () => api.logbook.report.query({ toMs }),
    toMs === undefined && PERIOD_MS,
  );
  const { data: ends = [] } = usePolled(
    ['notes', 'hand-overs'],
    () => api.logbook.list.query({ handOversOnly: true }),
    PERIOD_MS,
  );
  const shifts = ends.map(({ atMs, author }) => ({
    value: String(atMs),
    label: `${author}, until ${formatDateTime(atMs).slice(0, 16)}`,
  }));
  const save = (shown: ShiftReport): void =>
    saveAs(
      new Blob([reportPage(shown)], { type: 'text/html' }),
      fileNameOf(`shift ${formatDateTime(shown.toMs).slice(0, 16)}`, 'html'),
    );
  return (
    <div className="hand-over">
      {report ? <Report report={report} /> : <p className="remark">{error?.message ?? 'Loading…'}</p>}
      <div className="stack">
        <div className="panel stack">
          <NativeSelect
            label="Report of"
            data={[{ value: '', label: 'The present shift' }, ...shifts]}
            value={toMs ?? ''}
            onChange={(event) => setToMs(Number(event.target.value) || undefined)}
          />
          <Button variant="default" disabled={!report} onClick={() => save(report!)}>
            Save for printing
          </Button>
        </div>
        <HandOverForm onHandedOver={setToMs} />
      </div>
    </div>
  );
}
