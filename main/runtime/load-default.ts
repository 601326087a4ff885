const SOURCE_ROOT = new URL('../../', import.meta.url);

/** The default export of a module that a declaration names, by its path in the package (`main/x/y.js`) or by a URL. */
export async function loadDefault<Export>(module: string): Promise<Export> {
  const url = new URL(module, SOURCE_ROOT);
  return ((await import(url.href)) as { default: Export }).default;
}
