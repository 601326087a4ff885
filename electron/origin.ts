export function hasOrigin(url: string | undefined, origin: string): boolean {
  return url !== undefined && URL.canParse(url) && new URL(url).origin === origin;
}

/** Where in the console a URL leads. The token is left out, so that it is never stored. */
export function routeOf(url: string): string {
  const fields = URL.canParse(url) ? new URL(url).hash.slice(1).split('&') : [];
  return fields.filter((field) => !field.startsWith('token=')).join('&');
}
