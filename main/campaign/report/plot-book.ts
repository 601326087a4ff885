import { figureToSvg } from '../../../common/plots/figure-svg.js';
import type { Figure } from '../../../common/plots/figure.js';
import { escaped } from '../../../common/text/html.js';
import { listed } from '../../../common/text/listed.js';
import { group, type Html, remark } from './page.js';

/** Half of an A4 page wide, its text is then of 8 points. */
const SHEET = { width: 460, height: 380, fontSize: 15 };
/** So that the page can still be sent by mail. */
const MAX_CHARACTERS = 5e6;
const MAX_NAMED = 12;

export interface Plot {
  /** Of the file that it is saved as. */
  name: string;
  title: string;
  /** Its cuts, or how it was measured. */
  caption?: string;
  figure: Figure;
}

/** Draws the plots of one page. Each says what it was made from, since it may be shown without the page. */
export class PlotBook {
  private count = 0;
  private characters = 0;

  constructor(private readonly origin: string) {}

  /** Those that are empty are named with `emptyReason` instead. `brief` ones are printed smaller. */
  grid(plots: readonly Plot[], emptyReason: string, look: 'plots' | 'brief' = 'plots'): Html[] {
    const [empty, unfitting, drawn]: string[][] = [[], [], []];
    for (const plot of plots) {
      const markup = plot.figure.emptyReason ? '' : this.draw(plot);
      this.characters += markup.length;
      if (markup === '') empty.push(plot.title);
      else if (this.characters > MAX_CHARACTERS) unfitting.push(plot.title);
      else drawn.push(markup);
    }
    const leftOut = (titles: string[], reason: string): Html[] =>
      titles.length > 0 ? remark(`Left out, since ${reason}: ${listed(titles, MAX_NAMED, '; ')}.`) : [];
    return [
      ...(drawn.length > 0 ? group(look, drawn.join('')) : []),
      ...leftOut(empty, emptyReason),
      ...leftOut(unfitting, 'the page would grow too large'),
    ];
  }

  private draw({ name, title, caption, figure }: Plot): string {
    const sheet = { ...SHEET, id: `plot-${++this.count}-` };
    const svg = figureToSvg(figure, title, [this.origin, caption].filter(Boolean).join(' · '), undefined, sheet);
    // Without a script, only a link can hand a drawing over as a file.
    const url = `data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`;
    const link = `<a download="${name.replace(/[^\w-]+/g, '-')}.svg" href="${url}">Save SVG</a>`;
    return `<figure aria-label="${escaped(title)}">${svg}${link}</figure>`;
  }
}
