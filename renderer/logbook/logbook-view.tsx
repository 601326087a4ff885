import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { tableText } from '../../common/text/table.js';
import { EmptyState } from '../components/empty-state.js';
import { Page } from '../components/page.js';
import { SearchInput } from '../components/search-input.js';
import { useTabs } from '../components/tabs.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { usePolled } from '../engine/polled.js';
import { saveAs } from '../plots/save-file.js';
import { HandOver } from './hand-over.js';
import { NoteForm } from './note-form.js';
import { NoteList } from './note-list.js';

const PERIOD_MS = 3000;
const PAGE_NOTES = 30;
const ALL_NOTES = 100_000;

async function saveNotes(search: string): Promise<void> {
  const notes = await api.logbook.list.query({ search, limit: ALL_NOTES });
  const rows = notes
    .reverse()
    .map(({ atMs, author, run, handedTo, text, plots }) => [
      new Date(atMs).toISOString(),
      author,
      run,
      handedTo,
      text,
      plots.map(({ title }) => title).join(' | '),
    ]);
  saveAs(
    new Blob([tableText({ columns: ['time', 'author', 'run', 'handed_to', 'text', 'plots'], rows }, 'csv')]),
    'logbook.csv',
  );
}

function Notes({ search }: { search: string }): ReactNode {
  const [limit, setLimit] = useState(PAGE_NOTES);
  const { data: notes, error } = usePolled(
    ['notes', search, limit],
    () => api.logbook.list.query({ search, limit }),
    PERIOD_MS,
  );
  return (
    <>
      <NoteForm />
      {(error ?? notes?.length === 0) && (
        <EmptyState title={error?.message ?? (search ? 'No note matches' : 'No notes yet')} />
      )}
      <NoteList notes={notes ?? []} />
      {notes?.length === limit && (
        <Button variant="default" onClick={() => setLimit(limit + PAGE_NOTES)}>
          Show older
        </Button>
      )}
    </>
  );
}

export function LogbookView(): ReactNode {
  const [tab, tabs] = useTabs('Notes or hand-over', ['Notes', 'Hand-over']);
  const [search, setSearch] = useState('');
  const save = useAction('Save as CSV', saveNotes);
  const tools = (
    <>
      <SearchInput label="Search the notes" value={search} onChange={setSearch} />
      <Button size="xs" variant="default" onClick={() => save.run(search)}>
        Save as CSV
      </Button>
    </>
  );
  return (
    <Page title="Logbook" tabs={tabs} tools={tab === 'Notes' && tools}>
      {tab === 'Notes' ? <Notes search={search} /> : <HandOver />}
    </Page>
  );
}
