/** For HTML and SVG, as content or as an attribute's value. */
export const escaped = (text: string): string =>
  text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);

export const element = (tag: string, text: string): string => `<${tag}>${escaped(text)}</${tag}>`;

const row = (tag: 'th' | 'td', cells: readonly string[]): string =>
  `<tr>${cells.map((cell) => element(tag, cell)).join('')}</tr>`;

/** Without `columns` it has no head. */
export function tableHtml(columns: readonly string[], rows: readonly (readonly string[])[]): string {
  const head = columns.length > 0 ? `<thead>${row('th', columns)}</thead>` : '';
  return `<table>${head}<tbody>\n${rows.map((cells) => row('td', cells)).join('\n')}\n</tbody></table>`;
}

/** A web page that stands alone, and can run and fetch nothing. */
export function standalonePage(title: string, style: string, body: readonly string[]): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${element('title', title)}
<style>${style}</style>
${element('h1', title)}
${body.join('\n')}
</html>
`;
}
