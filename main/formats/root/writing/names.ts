/** From α to ω, as TLatex spells them. */
const GREEK =
  'alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau upsilon phi chi psi omega';
const GREEK_NAMES = GREEK.split(' ');

const SIGNS: Partial<Record<string, string>> = {
  '−': '#minus',
  '–': '-',
  '·': '#upoint',
  '×': '#times',
  '±': '#pm',
  '°': '#circ',
  '≤': '#leq',
  '≥': '#geq',
  '→': '#rightarrow',
  '√': '#surd',
};

/** Takes accents off, and makes µ a Greek letter and ² a digit. */
const unadorned = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '');

function latexOf(character: string): string {
  const small = character.toLowerCase();
  const name = GREEK_NAMES[small.codePointAt(0)! - 'α'.charCodeAt(0)] as string | undefined;
  if (name === undefined) return SIGNS[character] ?? '?';
  return small === character
    ? `#${name}`
    : `#${name.replace(/^(?:var)?(.)/, (_, first: string) => first.toUpperCase())}`;
}

/** ROOT draws only ASCII, and has its own LaTeX for the rest: `χ² [µm]` is `#chi^{2} [#mum]`. */
export function rootTitle(text: string): string {
  const raised = text.replace(/[⁰¹²³⁴-⁻]+/g, '^{$&}').replace(/[₀-₋]+/g, '_{$&}');
  return unadorned(raised).replace(/\P{ASCII}/gu, latexOf);
}

/** Hands out names that C++ and `TTree::Draw` take for one word, each only once. */
export class RootNames {
  private readonly taken: Set<string>;

  constructor(taken: Iterable<string> = []) {
    this.taken = new Set(taken);
  }

  take(wanted: string): string {
    const legal = unadorned(wanted)
      .replace(/\W/gu, '_')
      .replace(/^(?=\d|$)/, '_');
    let name = legal;
    for (let count = 2; this.taken.has(name); count++) name = `${legal}_${count}`;
    this.taken.add(name);
    return name;
  }
}
