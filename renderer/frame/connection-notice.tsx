import type { ReactNode } from 'react';
import { type LossCause, useIsWatcher, useLive } from '../engine/live.js';
import { rejoining } from '../engine/rejoin.js';
import { useStore } from '../engine/store.js';
import { RejoinForm } from './rejoin-form.js';

/** A connection that comes back at once needs no advice. */
const PATIENCE_S = 2;

const TITLES: Record<LossCause, string> = {
  silent: 'The engine does not answer',
  unreachable: 'The engine has stopped, or cannot be reached',
  'new-token': 'The engine has been restarted',
};

interface Advice {
  title: string;
  text: string;
  asksForUrl?: boolean;
}

function adviceFor(cause: LossCause, isWatcher: boolean): Advice {
  const title = TITLES[cause];
  if (cause === 'silent') {
    return { title, text: 'It is busy or frozen, or the network is down. This page rejoins as soon as it answers.' };
  }
  if (isWatcher) {
    return cause === 'unreachable'
      ? { title, text: 'This page rejoins by itself once the engine runs and is shared again.' }
      : { title: 'This link has been replaced', text: 'Ask the shift for the new one.', asksForUrl: true };
  }
  if (window.beamdeskShell) {
    return {
      title,
      text: 'This window rejoins by itself once the engine runs. The menu has "Start or Rejoin the Engine".',
    };
  }
  const text =
    cause === 'unreachable'
      ? 'If only the network is down, this page rejoins by itself. An engine that starts again has a new URL.'
      : 'It has a new URL.';
  const way = '"beamdesk serve" prints it, also while the engine runs. Paste it here, and your drafts come along.';
  return { title, text: `${text} ${way}`, asksForUrl: true };
}

/** Says why the connection is lost, and how to get back in. */
export function ConnectionNotice(): ReactNode {
  const cause = useLive(({ lossCause, staleForS }) =>
    lossCause === 'new-token' || (staleForS ?? 0) >= PATIENCE_S ? lossCause : null,
  );
  const isWatcher = useIsWatcher();
  const hasMoved = useStore(rejoining, (state) => state.hasMoved);
  if (cause === null) return null;
  const { title, text, asksForUrl }: Advice = hasMoved
    ? { title: 'The console goes on in a new tab', text: 'Your drafts are there. You can close this one.' }
    : adviceFor(cause, isWatcher);
  return (
    <section className="panel stack connection-notice" aria-label="Connection">
      <div role="alert">
        <h2>{title}</h2>
        <p>{text}</p>
      </div>
      {asksForUrl && <RejoinForm />}
    </section>
  );
}
