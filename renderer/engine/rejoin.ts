import { consoleUrl } from '../../common/api/engine-address.js';
import { live } from './live.js';
import { Store } from './store.js';
import { reloadWith, token, TOKEN_KEY } from './token.js';

const [ASK, TAKEN] = ['drafts-wanted', 'drafts-taken'];
const TAKEN_KEY = 'beamdesk-drafts-taken';
const OWN_HOSTS = [location.hostname, '127.0.0.1', 'localhost', '[::1]'];

type Entries = [key: string, value: string][];

/** `hasMoved`: a new tab has taken over this one's drafts. */
export const rejoining = new Store({ hasMoved: false });

const draftsIn = (storage: Storage): Entries =>
  (Object.entries(storage) as Entries).filter(([key]) => key !== TOKEN_KEY);

/** A browser keeps the storage of each port apart, so the drafts are handed to a new tab. This one loses nothing. */
function moveTo(origin: string, newToken: string): void {
  const successor = window.open(
    [consoleUrl({ url: origin, token: newToken }), location.hash.slice(1)].filter(Boolean).join('&'),
  );
  if (!successor) throw new Error('The browser has blocked the new tab. Allow pop-ups for this page, and try again.');
  addEventListener('message', (event) => {
    if (event.source !== successor || event.origin !== origin) return;
    if (event.data === ASK) successor.postMessage([draftsIn(localStorage), draftsIn(sessionStorage)], origin);
    if (event.data === TAKEN) rejoining.update({ hasMoved: true });
  });
}

/** Only once the engine has taken the token, and only from this engine's host: no other site may plant drafts. */
function takeDrafts(predecessor: Window): void {
  if (sessionStorage.getItem(TAKEN_KEY) !== null) {
    sessionStorage.removeItem(TAKEN_KEY);
    window.opener = null;
    return predecessor.postMessage(TAKEN, '*');
  }
  addEventListener('message', (event: MessageEvent<[local: Entries, session: Entries]>) => {
    if (event.source !== predecessor || !OWN_HOSTS.includes(new URL(event.origin).hostname)) return;
    // Drafts are read when the page loads. They are stored last of all, so that this page's empty ones cannot replace them.
    addEventListener('pagehide', () => {
      const [local, session] = event.data;
      sessionStorage.setItem(TAKEN_KEY, 'yes');
      for (const [key, value] of local) localStorage.setItem(key, value);
      for (const [key, value] of session) sessionStorage.setItem(key, value);
    });
    location.reload();
  });
  predecessor.postMessage(ASK, '*');
}

/** Takes the URL that an engine has printed, or its token alone. Throws if it cannot be used. */
export function rejoinWith(urlOrToken: string): void {
  const text = urlOrToken.trim();
  const [, origin = location.origin] = /^(https?:\/\/[^/#?\s]+)/i.exec(text) ?? [];
  const newToken = /(?:^|token=)([\w-]+)(?:&|$)/.exec(text)?.[1];
  if (newToken === undefined) throw new Error('This holds no token. Copy the whole URL, with the part after #token=.');
  if (new URL(origin).origin === location.origin) reloadWith(newToken);
  else moveTo(new URL(origin).origin, newToken);
}

/** Once one tab of this address has been let in, those that wait for the engine's new token follow it. */
export function rejoinTogether(): void {
  const channel = new BroadcastChannel('beamdesk-token');
  channel.onmessage = ({ data }: MessageEvent<string>) => {
    if (live.state.connection === 'lost' && data !== token) reloadWith(data);
  };
  const stopWaiting = live.subscribe(() => {
    if (live.state.connection !== 'connected') return;
    stopWaiting();
    channel.postMessage(token);
    if (window.opener) takeDrafts(window.opener as Window);
  });
}
