const STORAGE_KEY = 'beamdesk-token';

/** Moves a token from the address into this tab's storage, which keeps it out of screenshots and bookmarks. */
function takeFromAddress(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given === null) return false;
  sessionStorage.setItem(STORAGE_KEY, given);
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

export const token = sessionStorage.getItem(STORAGE_KEY) ?? '';

/** Takes a token, or the whole URL that holds one, and starts afresh with it. */
export function rejoinWith(tokenOrUrl: string): void {
  sessionStorage.setItem(STORAGE_KEY, tokenOrUrl.trim().replace(/^.*token=|&.*$/g, ''));
  location.reload();
}
