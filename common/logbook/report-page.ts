import type { ReportSection, ShiftReport } from './logbook.js';

const STYLE = `
@page { size: A4; margin: 12mm }
body { max-width: 186mm; margin: 0 auto; color: #000; background: #fff; font: 8pt/1.25 Helvetica, Arial, sans-serif }
@media screen { body { padding: 1.5em; zoom: 1.35 } }
h1 { margin: 0; font-size: 13pt }
h2 { margin: 0.8em 0 0.2em; border-bottom: 1px solid; font-size: 9.5pt }
p { margin: 0.2em 0; white-space: pre-line; overflow-wrap: anywhere }
table { width: 100%; border-collapse: collapse }
th, td { padding: 0.08em 1em 0.08em 0; text-align: left; vertical-align: top; overflow-wrap: break-word }
td:last-child { overflow-wrap: anywhere; white-space: pre-line }
td:first-child { white-space: nowrap }
tbody tr { border-top: 1px solid #ccc }`;

const escaped = (text: string): string => text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
const element = (tag: string, text: string): string => `<${tag}>${escaped(text)}</${tag}>`;
const row = (tag: 'th' | 'td', cells: string[]): string =>
  `<tr>${cells.map((cell) => element(tag, cell)).join('')}</tr>`;

function sectionHtml({ title, columns, rows, remark }: ReportSection): string {
  const body = rows.map((cells) => row('td', cells)).join('\n');
  const table = `<table><thead>${row('th', columns)}</thead><tbody>\n${body}\n</tbody></table>`;
  return [element('h2', title), rows.length > 0 ? table : '', remark ? element('p', remark) : ''].join('\n');
}

/** The report as a web page that stands alone, prints on A4, and can run and fetch nothing. */
export function reportPage({ title, sections }: ShiftReport): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${element('title', title)}
<style>${STYLE}</style>
${element('h1', title)}
${sections.map(sectionHtml).join('\n')}
</html>
`;
}
