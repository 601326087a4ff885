import { element, standalonePage, tableHtml } from '../text/html.js';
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

function sectionHtml({ title, columns, rows, remark }: ReportSection): string {
  const table = rows.length > 0 ? tableHtml(columns, rows) : '';
  return [element('h2', title), table, remark ? element('p', remark) : ''].join('\n');
}

/** The report as a web page that prints on A4. */
export function reportPage({ title, sections }: ShiftReport): string {
  return standalonePage(title, STYLE, sections.map(sectionHtml));
}
