import { element, escaped, standalonePage, tableHtml } from '../../../common/text/html.js';

const STYLE = `
@page { size: A4; margin: 12mm }
body { margin: 0 auto; color: #111; background: #fff; font: 8.5pt/1.35 Helvetica, Arial, sans-serif; overflow-wrap: break-word }
h1 { margin: 0 0 0.3em; font-size: 1.7em }
h2 { margin: 1.4em 0 0.4em; border-bottom: 1px solid; font-size: 1.3em; break-after: avoid }
h3 + p { break-after: avoid }
h3 { margin: 1.1em 0 0.3em; font-size: 1.05em; break-after: avoid }
p { margin: 0.4em 0; white-space: pre-line }
a { color: #0060a0 }
nav a { margin-right: 1.2em }
table { margin: 0.4em 0; max-width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.12em 1.4em 0.12em 0; text-align: left; vertical-align: top }
th { vertical-align: bottom }
td:last-child { overflow-wrap: anywhere; white-space: pre-line }
tbody tr { border-top: 1px solid #d5d9de; break-inside: avoid }
.numbers :is(th, td) + * { padding: 0.12em 0 0.12em 1.4em; text-align: right }
.numbers td { white-space: nowrap }
.numbers td:last-child, .columns td:first-child { overflow-wrap: normal; white-space: pre-line }
.numbers + .numbers { margin-top: 1em }
.facts td:first-child { color: #555; white-space: nowrap }
.key td:nth-child(2) { font-weight: bold; white-space: nowrap }
.key td:last-child { color: #555 }
.columns { columns: 2; column-gap: 2.5em }
.columns table { margin: 0; width: 100% }
.remark { color: #555 }
.warnings { margin: 0.7em 0; padding: 0.2em 0.8em; border: 1px solid #b45309; border-left-width: 5px; break-inside: avoid }
.plots, .brief { orphans: 1; widows: 1 }
figure { display: inline-block; margin: 0.3em 0; width: 50%; vertical-align: top; break-inside: avoid }
figure svg { display: block; width: 100%; height: auto }
figure a { margin-left: 3.3%; font-size: 0.8em }
@media print { nav, figure a { display: none } .brief figure { width: 33.3% } }
@media screen { body { max-width: 88em; padding: 1.5em; font-size: 14px } div { overflow-x: auto } }
@media screen and (min-width: 1000px) { figure { width: 33.3% } }`;

const COLUMNS_IN_A_PART = 4;

/** Markup. Everything else that the functions here take is text, and stays text. */
export type Html = string & { readonly isHtml: true };

export interface Section {
  title: string;
  blocks: Html[];
}

export interface Report {
  /** With what its numbers were made from. */
  title: string;
  subtitle: string;
  /** What a reader must know before trusting a number. */
  warnings: string[];
  sections: Section[];
}

export type Row = readonly string[];

const html = (markup: string): Html[] => [markup as Html];
export const group = (name: string, content: string): Html[] => html(`<div class="${name}">${content}</div>`);

export const paragraph = (text: string): Html[] => html(element('p', text));
export const remark = (text: string): Html[] => html(`<p class="remark">${escaped(text)}</p>`);

/** Like those below, it gives nothing if there is nothing to show. */
export function warnings(sentences: readonly string[]): Html[] {
  return sentences.length > 0 ? group('warnings', [...new Set(sentences)].flatMap(paragraph).join('')) : [];
}

/** `numbers` stand to the right, `facts` have their names in grey, `key` has bold values, and `columns` halves a long and narrow table. */
export function table(look: string, columns: Row, rows: readonly Row[]): Html[] {
  return rows.length > 0 ? group(look, tableHtml(columns, rows)) : [];
}

/** A table of numbers in as many parts as a printed page needs. Each part repeats the first `keys` columns. */
export function wideTable(columns: Row, rows: readonly Row[], keys: number): Html[] {
  return Array.from({ length: Math.ceil((columns.length - keys) / COLUMNS_IN_A_PART) }, (_, part) => {
    const first = keys + part * COLUMNS_IN_A_PART;
    const cut = (cells: Row): Row => [...cells.slice(0, keys), ...cells.slice(first, first + COLUMNS_IN_A_PART)];
    return table('numbers', cut(columns), rows.map(cut));
  }).flat();
}

export function headed(title: string, blocks: Html[]): Html[] {
  return blocks.length > 0 ? [...html(element('h3', title)), ...blocks] : [];
}

/** Names with their values, less those that have none. */
export function facts(values: Record<string, string | false | null | undefined>): Html[] {
  const rows = Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return table('facts', [], rows);
}

/** Sections without blocks are left out. */
export function reportHtml({ title, subtitle, warnings: sentences, sections }: Report): string {
  const shown = sections.filter(({ blocks }) => blocks.length > 0);
  const links = shown.map((section, at) => `<a href="#section-${at + 1}">${escaped(section.title)}</a>`);
  return standalonePage(title, STYLE, [
    ...paragraph(subtitle),
    `<nav>${links.join(' ')}</nav>`,
    ...warnings(sentences),
    ...shown.map(
      (section, at) =>
        `<section id="section-${at + 1}">${[element('h2', section.title), ...section.blocks].join('\n')}</section>`,
    ),
  ]);
}
