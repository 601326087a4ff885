/** Tables, lists and the parts of a dotted key each count as a level. The deepest setup has fewer than ten. */
const MAX_TOML_DEPTH = 32;
const MAX_TOML_VALUE_CHARACTERS = 50_000;

const PUNCTUATION = /[[\]{},=.\n]/;
const OPENING = /"""|'''|["'#]|[[\]{},=.\n]|[^\s"'#[\]{},=.]+/g;
/** What ends a comment or a text. In double quotes, an escape is passed over. */
const CLOSINGS: Partial<Record<string, RegExp>> = {
  '#': /(?=\n)/g,
  '"': /\\.|"|(?=\n)/g,
  "'": /'|(?=\n)/g,
  '"""': /\\[^]|"{3,5}/g,
  "'''": /'{3,5}/g,
};

export interface Excess {
  /** Where in the text the limit is passed. */
  offset: number;
  problem: string;
  remedy: string;
}

function matchFrom(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function endOf(closing: RegExp, text: string, offset: number): number {
  let match = matchFrom(closing, text, offset);
  while (match?.[0].startsWith('\\')) match = closing.exec(text);
  return match ? match.index + match[0].length : text.length;
}

/** Punctuation, words and whole texts, without comments. */
function* tokensOf(text: string): Generator<{ offset: number; token: string }> {
  for (let match = matchFrom(OPENING, text, 0); match;) {
    const { 0: opening, index: offset } = match;
    const closing = /^["'#]/.test(opening) ? CLOSINGS[opening] : undefined;
    const end = closing ? endOf(closing, text, offset + opening.length) : offset + opening.length;
    if (opening !== '#') yield { offset, token: text.slice(offset, end) };
    match = matchFrom(OPENING, text, end);
  }
}

/** Follows the punctuation of TOML, and knows how deep the key or value at hand lies. */
class Nesting {
  depth = 1;
  private headerDepth = 0;
  private part: 'header' | 'key' | 'value' = 'key';
  private readonly brackets: { depth: number; holds: 'key' | 'value' }[] = [];

  pass(mark: string): void {
    const inner = this.brackets.at(-1);
    if (mark === '\n' && !inner) [this.depth, this.part] = [this.headerDepth + 1, 'key'];
    else if (mark === '.' && this.part !== 'value') this.depth++;
    else if (this.part === 'header') this.headerDepth = this.depth;
    else if (mark === '[' && this.part === 'key' && !inner) [this.depth, this.part] = [1, 'header'];
    else if (mark === '[' || mark === '{') {
      this.part = mark === '{' ? 'key' : 'value';
      this.brackets.push({ depth: ++this.depth, holds: this.part });
    } else if (mark === ',' && inner) [this.depth, this.part] = [inner.depth, inner.holds];
    else if (mark === ']' || mark === '}') this.brackets.pop();
    else if (mark === '=') this.part = 'value';
  }
}

/** The first thing that would overflow the stack of the parser, or of the code that walks its values. */
export function findExcess(text: string): Excess | undefined {
  const nesting = new Nesting();
  for (const { offset, token } of tokensOf(text)) {
    if (token.length > MAX_TOML_VALUE_CHARACTERS) {
      const problem = `this key or value is longer than ${MAX_TOML_VALUE_CHARACTERS} characters`;
      return { offset, problem, remedy: 'Shorten it, or add the closing quotes if they are missing' };
    }
    if (token.length === 1 && PUNCTUATION.test(token)) nesting.pass(token);
    if (nesting.depth > MAX_TOML_DEPTH && token !== '\n') {
      const problem = `lists, tables and dotted keys are nested more than ${MAX_TOML_DEPTH} deep here`;
      return { offset, problem, remedy: 'Close the brackets that were left open, or remove the extra levels' };
    }
  }
  return undefined;
}
