import { MAX_NOTE_PLOTS, MAX_PLOT_BYTES } from '../../common/logbook/logbook.js';
import { tell } from './dialogue.js';
import { Store } from './store.js';

const TEXT_KEY = 'beamdesk-note';
const PLOTS_KEY = 'beamdesk-note-plots';
/** A tab stores five million characters, of which a full note leaves one million to the other drafts. */
const MAX_URL_CHARACTERS = Math.min((MAX_PLOT_BYTES * 4) / 3, 4e6 / MAX_NOTE_PLOTS);
const PLOT_WIDTH_PX = 1200;

export interface DraftPlot {
  title: string;
  /** A PNG as a data URL. */
  url: string;
}

/** The note being written. It outlives views, so that plots can be gathered for it, and a reload. */
export const draft = new Store<{ text: string; plots: readonly DraftPlot[] }>({
  text: sessionStorage.getItem(TEXT_KEY) ?? '',
  plots: JSON.parse(sessionStorage.getItem(PLOTS_KEY) ?? '[]') as DraftPlot[],
});

let keptPlots = draft.state.plots;
draft.subscribe(() => {
  const { text, plots } = draft.state;
  sessionStorage.setItem(TEXT_KEY, text);
  if (plots === keptPlots) return;
  keptPlots = plots;
  try {
    sessionStorage.setItem(PLOTS_KEY, JSON.stringify(plots));
  } catch {
    const advice = 'Save the note before you reload this page.';
    tell({ tone: 'error', title: 'The browser has no room to keep this plot.', text: advice });
  }
});

/** Shrinks an image until the engine takes it and the tab can keep it. */
function asPng(image: HTMLImageElement, widthPx: number): string {
  const canvas = document.createElement('canvas');
  [canvas.width, canvas.height] = [widthPx, Math.round((widthPx * image.height) / image.width)];
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const url = canvas.toDataURL('image/png');
  return url.length <= MAX_URL_CHARACTERS ? url : asPng(image, Math.round(0.75 * widthPx));
}

/** Adds a picture of a plot, as it stands now, to the note being written. */
export async function attachPlot(title: string, imageUrl: string): Promise<void> {
  const image = new Image();
  image.src = imageUrl;
  await image.decode();
  const { plots } = draft.state;
  if (plots.length >= MAX_NOTE_PLOTS) {
    return tell({
      tone: 'error',
      title: `A note holds ${MAX_NOTE_PLOTS} plots.`,
      text: 'Save this one in the Logbook first.',
    });
  }
  draft.update({ plots: [...plots, { title: title.slice(0, 300), url: asPng(image, PLOT_WIDTH_PX) }] });
  tell({ tone: 'good', title: 'Plot attached.', text: 'Finish and save the note in the Logbook.' });
}
