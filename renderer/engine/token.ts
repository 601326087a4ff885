export const TOKEN_KEY = 'beamdesk-token';

/** Moves a token from the address into this tab's storage, which keeps it out of screenshots and bookmarks. */
function takeFromAddress(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given === null) return false;
  sessionStorage.setItem(TOKEN_KEY, given);
  const route = location.hash
    .slice(1)
    .split('&')
    .filter((field) => !field.startsWith('token='));
  history.replaceState(null, '', location.pathname + (route.length > 0 ? `#${route.join('&')}` : ''));
  return true;
}

takeFromAddress();
// A URL that differs only in its fragment does not load the page again.
addEventListener('hashchange', () => takeFromAddress() && location.reload());

export const token = sessionStorage.getItem(TOKEN_KEY) ?? '';

/** Starts afresh with another token. Drafts are in the tab's storage, and so stay. */
export function reloadWith(newToken: string): void {
  sessionStorage.setItem(TOKEN_KEY, newToken);
  location.reload();
}
