import { Button, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { READ_ONLY } from '../../common/api/remote.js';
import { ActionButton } from '../components/action-button.js';
import { lengthProblem } from '../components/length-problem.js';
import { Notice } from '../components/notice.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { useKept } from '../engine/kept.js';
import { useIsWatcher } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';
import { refreshCatalogue } from '../engine/run-queries.js';

const PERIOD_MS = 2000;
const MAX_CHARACTERS = 2000;

/** What this user has typed, and the stored comment that they began with. */
interface Edit {
  text: string;
  base: string;
}

async function storedComment(run: number): Promise<string> {
  return (await api.runs.search.query({ search: String(run) })).rows[0].comment;
}

/** False if somebody else has changed the comment since this edit began: nothing is then written. */
async function saveComment(run: number, { text, base }: Edit): Promise<boolean> {
  try {
    await api.runs.tag.mutate({ runs: [run], comment: text, replacesComment: base });
    return true;
  } catch (error) {
    if ((await storedComment(run)) === base) throw error;
    return false;
  }
}

/** Follows the stored comment until this user types. Saves on Enter and on leaving the field, but never over a colleague's. */
export function CommentField({ run }: { run: number }): ReactNode {
  const { data: stored, refetch } = usePolled(['catalogue', 'comment', run], () => storedComment(run), PERIOD_MS);
  const [kept, setEdit] = useKept<Edit | null>(`comment/${run}`, null);
  const isWatcher = useIsWatcher();
  const saving = useAction('Save the comment', (edit: Edit) => saveComment(run, edit).finally(refetch), {
    onSuccess: (isSaved, { text }) => {
      // What was typed meanwhile goes on from the comment just saved.
      if (isSaved) setEdit((now) => (now && now.text !== text ? { ...now, base: text.trim() } : null));
      return refreshCatalogue();
    },
  });
  const edit = kept && kept.text.trim() !== kept.base && kept.text.trim() !== stored ? kept : null;
  const isInConflict = edit !== null && stored !== undefined && stored !== edit.base && !saving.isPending;
  const problem = edit && lengthProblem(edit.text, MAX_CHARACTERS);
  const save = (): void => {
    if (!edit) setEdit(null);
    else if (!isInConflict && !problem && !saving.isPending) saving.run(edit);
  };
  return (
    <>
      <TextInput
        aria-label="Comment"
        placeholder="Why it is good or bad"
        size="xs"
        flex={1}
        miw="12rem"
        readOnly={isWatcher || stored === undefined}
        title={isWatcher ? READ_ONLY : undefined}
        error={problem ?? isInConflict}
        rightSection={edit && !isInConflict && 'Enter'}
        rightSectionWidth="3rem"
        value={(edit || kept?.text.trim() === stored ? kept?.text : stored) ?? ''}
        onChange={(event) => setEdit({ text: event.target.value, base: edit?.base ?? stored! })}
        onBlur={save}
        onKeyDown={({ key }) => {
          if (key === 'Enter') save();
          if (key === 'Escape') setEdit(null);
        }}
      />
      {isInConflict && (
        <div className="comment-conflict">
          <Notice tone="warning" title="Somebody else has changed the comment, so yours is not saved.">
            {stored === '' ? 'They have removed it.' : `It now reads: ${stored}`}
          </Notice>
          <Button size="xs" variant="default" onClick={() => setEdit(null)}>
            Keep theirs
          </Button>
          <ActionButton size="xs" variant="default" onClick={() => saving.run({ ...edit, base: stored })}>
            Replace it with mine
          </ActionButton>
        </div>
      )}
    </>
  );
}
