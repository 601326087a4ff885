import { TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { DraftReport } from '../../common/setup/editing.js';
import type { ControlSnapshot } from '../../common/runs/run-control.js';
import { consequenceIn } from '../components/change-consequence.js';
import { lengthProblem } from '../components/length-problem.js';
import { Notice } from '../components/notice.js';
import { SettingsDiff } from '../components/settings-diff.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { tell } from '../engine/dialogue.js';
import { useControl } from '../engine/live.js';
import { Dialog } from './dialog.js';
import { type Base, keepNow, type OwnDraft, sent, switchTo } from './draft.js';
import { TextDiff } from './text-diff.js';
import type { Report } from './use-report.js';

const MAX_NOTE_LENGTH = 500;

function consequenceOf(outcome: NonNullable<DraftReport['outcome']>, state: ControlSnapshot['state']): string {
  const { differences, isReopened } = outcome;
  if (state === 'running' && (isReopened || differences.some(({ isLive }) => !isLive))) {
    return 'Some of this cannot change during a run. The draft is kept: save it once the run has stopped.';
  }
  if (isReopened) return 'The devices will have to be configured again. No real voltage changes until you ramp.';
  if (differences.length === 0) return 'No setting changes, so nothing goes to the devices.';
  return consequenceIn(state);
}

interface SaveDialogProps {
  draft: OwnDraft | null;
  base: Base;
  report: Report;
  isBehind: boolean;
  onClose: () => void;
}

/** What saving would change, before it does. */
export function SaveDialog({ draft, base, report, isBehind, onClose }: SaveDialogProps): ReactNode {
  const { outcome, problems } = report;
  const state = useControl((snapshot) => snapshot.state);
  const wasSimulated = useControl(({ mode }) => mode === 'SIMULATION');
  const turnsReal = wasSimulated && !report.form?.tables.some(({ keys }) => keys[0] === 'simulation');
  const [note, setNote] = useState('');
  const save = useAction(
    'Save',
    async (_: void, force) => {
      await keepNow();
      const summary = outcome!.differences.map(({ path, to }) => `${path} = ${to}`).join(', ') || 'text only';
      const fallback = (draft!.origin === null ? summary : `from ${draft!.origin}`).slice(0, MAX_NOTE_LENGTH);
      const request = { draft: sent(draft!), openVersion: outcome!.openVersion, note: note.trim() || fallback, force };
      return api.drafts.save.mutate(request);
    },
    {
      showsProblem: true,
      onSuccess: ({ version }) => {
        switchTo(null);
        tell({ tone: 'good', title: `Saved as version ${version}.` });
        onClose();
      },
    },
  );
  return (
    <Dialog
      title="Save the draft?"
      confirm="Save"
      size="52rem"
      isReady={draft !== null && outcome !== null && !isBehind}
      isPending={save.isPending}
      onConfirm={() => save.run()}
      onClose={onClose}
    >
      <div className="stack save-review" tabIndex={0}>
        {!draft && !isBehind && <p>Nothing has been changed.</p>}
        {problems.length > 0 && (
          <Notice tone="error" title="The draft cannot be saved.">
            {problems.map(({ line, problem, remedy }) => `\nLine ${line}: ${problem}. ${remedy}.`)}
          </Notice>
        )}
        {draft && outcome && (
          <>
            {draft.origin === null && draft.baseVersion !== outcome.openVersion && (
              <Notice tone="warning" title={`This undoes what has changed since version ${draft.baseVersion}.`}>
                To keep that, cancel and choose “Take in the changes”.
              </Notice>
            )}
            {turnsReal && (
              <Notice tone="warning" title="Without [simulation], the devices are real.">
                Check each host and port, and slow the ramps down: the presets ramp too fast for a sensor.
              </Notice>
            )}
            <SettingsDiff
              differences={outcome.differences}
              fromTitle={`Version ${outcome.openVersion}`}
              toTitle="Draft"
            />
            <TextDiff from={base.text} to={draft.text} />
          </>
        )}
      </div>
      {draft && outcome && <Notice tone="busy" title={consequenceOf(outcome, state)} />}
      <TextInput
        label="Note for the history"
        error={lengthProblem(note, MAX_NOTE_LENGTH)}
        value={note}
        onChange={(event) => setNote(event.target.value)}
      />
      {save.problem && (
        <Notice tone="error" title="Not saved.">
          {save.problem}
        </Notice>
      )}
    </Dialog>
  );
}
