import { CloseButton, NumberInput, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { MAX_NOTE_CHARACTERS } from '../../common/logbook.js';
import { ActionButton } from '../components/action-button.js';
import { Notice } from '../components/notice.js';
import { useAction } from '../engine/action.js';
import { api, queryClient } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { useOperatorName } from '../engine/operator.js';
import { useStore } from '../engine/store.js';
import { useRoute } from '../frame/route.js';
import { draft } from './draft.js';

async function saveDraft(run: number | null): Promise<void> {
  const { text, plots } = draft.state;
  const stored = await Promise.all(
    plots.map(({ title, url }) => api.logbook.addPlot.mutate({ title, pngBase64: url.split(',')[1] })),
  );
  await api.logbook.add.mutate({ text, run, plots: stored.map(({ id }) => id) });
  draft.update({ text: '', plots: [] });
  await queryClient.invalidateQueries({ queryKey: ['notes'] });
}

export function NoteForm(): ReactNode {
  const { text, plots } = useStore(draft, (state) => state);
  const name = useOperatorName();
  const liveRun = useControl(({ run }) => run?.number);
  const shownRun = /^run\/(\d+)$/.exec(useRoute().source ?? '')?.[1];
  const [typedRun, setRun] = useState<number | string>();
  const run = typedRun ?? shownRun ?? liveRun ?? '';
  const save = useAction('Save note', saveDraft, { showsProblem: true, onSuccess: () => setRun(undefined) });
  const canSave = (text.trim() !== '' || plots.length > 0) && !save.isPending;
  const submit = (): void => void (canSave && save.run(Number(run) || null));
  return (
    <section className="panel stack" aria-label="New note">
      <Textarea
        aria-label="Note"
        placeholder="What happened, what you did, and what the next person should know"
        rows={3}
        resize="vertical"
        readOnly={save.isPending}
        error={text.length > MAX_NOTE_CHARACTERS && `A note holds at most ${MAX_NOTE_CHARACTERS} characters`}
        value={text}
        onChange={(event) => draft.update({ text: event.target.value })}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && submit()}
      />
      {plots.length > 0 && (
        <div className="note-plots">
          {plots.map((plot, index) => (
            <div key={index}>
              <img src={plot.url} alt={plot.title} />
              <CloseButton
                variant="filled"
                aria-label={`Remove ${plot.title}`}
                onClick={() => draft.update({ plots: plots.filter((other) => other !== plot) })}
              />
            </div>
          ))}
        </div>
      )}
      <div className="controls">
        <ActionButton size="xs" disabled={!canSave} onClick={submit}>
          Save note
        </ActionButton>
        <NumberInput
          aria-label="About run"
          size="xs"
          w="7.5rem"
          prefix="Run "
          placeholder="No run"
          hideControls
          allowDecimal={false}
          allowNegative={false}
          value={run}
          onChange={setRun}
        />
        <p className="remark">Signed {name}. Ctrl+Enter saves. To attach a plot, use its Export menu.</p>
      </div>
      {save.problem && (
        <Notice tone="error" title="The note is not saved yet.">
          {save.problem}
        </Notice>
      )}
    </section>
  );
}
