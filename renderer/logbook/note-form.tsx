import { CloseButton, Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import { MAX_NOTE_CHARACTERS } from '../../common/logbook/logbook.js';
import { numberIn } from '../../common/parameters/parameter-text.js';
import { ActionButton } from '../components/action-button.js';
import { lengthProblem } from '../components/length-problem.js';
import { Notice } from '../components/notice.js';
import { ParameterField } from '../components/parameter-field.js';
import { useAction } from '../engine/action.js';
import { api, queryClient } from '../engine/api.js';
import { useKept } from '../engine/kept.js';
import { useControl } from '../engine/live.js';
import { useOperatorName } from '../engine/operator.js';
import { useStore } from '../engine/store.js';
import { useRoute } from '../engine/route.js';
import { draft } from '../engine/note-draft.js';

const RUN = { type: 'integer', min: 1 } as const;

async function saveDraft(runText: string): Promise<void> {
  const run = runText === '' ? null : numberIn(runText, RUN);
  const { text, plots } = draft.state;
  const stored = await Promise.all(
    plots.map(({ title, url }) => api.logbook.addPlot.mutate({ title, pngBase64: url.split(',')[1] })),
  );
  await api.logbook.add.mutate({ text, run, plots: stored.map(({ id }) => id) });
  // A plot that was attached meanwhile waits for the next note.
  draft.update({ text: '', plots: draft.state.plots.filter((plot) => !plots.includes(plot)) });
  await queryClient.invalidateQueries({ queryKey: ['notes'] });
}

export function NoteForm(): ReactNode {
  const { text, plots } = useStore(draft, (state) => state);
  const name = useOperatorName();
  const liveRun = useControl(({ run }) => run?.number);
  const shownRun = /^run\/(\d+)$/.exec(useRoute().source ?? '')?.[1];
  const [typedRun, setRun] = useKept<string | null>('note-run', null);
  const run = typedRun ?? shownRun ?? String(liveRun ?? '');
  const save = useAction('Save note', saveDraft, { showsProblem: true, onSuccess: () => setRun(null) });
  const canSave = (text.trim() !== '' || plots.length > 0) && !save.isPending;
  const submit = (): void => void (canSave && save.run(run));
  return (
    <section className="panel stack" aria-label="New note">
      <Textarea
        aria-label="Note"
        placeholder="What happened, what you did, and what the next person should know"
        rows={3}
        resize="vertical"
        readOnly={save.isPending}
        error={lengthProblem(text, MAX_NOTE_CHARACTERS)}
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
        <span className="remark">About run</span>
        <div style={{ width: '6rem' }}>
          <ParameterField isBare parameter={RUN} label="About run" placeholder="none" value={run} onChange={setRun} />
        </div>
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
