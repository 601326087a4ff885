import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import type { KeptDraft } from '../../common/setup/editing.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask, tell } from '../engine/dialogue.js';
import { useIsConnected } from '../engine/live.js';
import { formatDateTime } from '../format.js';
import { type Base, drafting, keepNow, type OwnDraft, rebase, refreshDrafts, switchTo } from './draft.js';
import { merged } from './merge.js';

export function DiscardButton({ id, size }: { id: string | undefined; size: string }): ReactNode {
  const discard = useAction('Discard', async () => {
    const question = { title: 'Discard the draft?', text: 'What it changes is lost.', confirm: 'Discard' };
    if (id === undefined || !(await ask(question))) return;
    if (drafting.state.draft?.id === id) switchTo(null);
    await api.drafts.discard.mutate({ id });
    await refreshDrafts();
  });
  return (
    <Button size={size} variant="default" disabled={id === undefined} onClick={() => discard.run()}>
      Discard
    </Button>
  );
}

/** Drafts that wait elsewhere, and versions made since this one was begun. */
export function DraftNotices({ draft, base }: { draft: OwnDraft | null; base: Base }): ReactNode {
  const isConnected = useIsConnected();
  useEffect(() => {
    if (isConnected) keepNow().catch(() => {});
  }, [isConnected]);
  const { data: kept = [] } = useQuery({
    queryKey: ['drafts', base.baseVersion],
    queryFn: () => api.drafts.list.query(),
    gcTime: 0,
  });
  const resume = useAction('Resume', async ({ id, baseVersion, text, origin }: KeptDraft) => {
    await keepNow();
    switchTo({ id, baseVersion, text, origin });
  });
  const takeIn = useAction('Take in the changes', async (since: number) => {
    const { setup } = await api.setups.get.query({ version: since, isBrief: true });
    const { text, conflicts } = merged(setup.text, drafting.state.draft?.text ?? setup.text, base.text);
    rebase(text, base.baseVersion);
    if (conflicts === 0) return;
    const title = 'Some lines were changed on both sides.';
    tell({ tone: 'error', title, text: 'The draft keeps its own. Check the differences before you save.' });
  });
  const others = kept.filter(({ id }) => id !== draft?.id);
  return (
    <>
      {draft?.origin === null && draft.baseVersion < base.baseVersion && (
        <div className="notice draft-notice" data-tone="warning">
          <span>
            <b>The setup has changed since this draft was begun:</b> it is at version {base.baseVersion}, and the draft
            builds on version {draft.baseVersion}.
          </span>
          <Button size="compact-xs" variant="default" onClick={() => takeIn.run(draft.baseVersion)}>
            Take in the changes
          </Button>
        </div>
      )}
      {others.length > 0 && (
        <div className="other-drafts">
          {others.map((other) => (
            <div key={other.id} className="notice draft-notice" data-tone="busy">
              <span>
                <b>Unsaved draft</b> of {other.origin ?? `version ${other.baseVersion}`}, by {other.author},{' '}
                {formatDateTime(other.changedAtMs)}
              </span>
              <Button size="compact-xs" variant="default" onClick={() => resume.run(other)}>
                Resume
              </Button>
              <DiscardButton id={other.id} size="compact-xs" />
            </div>
          ))}
        </div>
      )}
    </>
  );
}
