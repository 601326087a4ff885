import { MAX_NOTE_PLOTS, MAX_PLOT_BYTES } from '../../common/logbook.js';
import { tell } from '../engine/dialogue.js';
import { Store } from '../engine/store.js';

const STORAGE_KEY = 'beamdesk-note';
const PLOT_WIDTH_PX = 1200;

export interface DraftPlot {
  title: string;
  /** A PNG as a data URL. */
  url: string;
}

/** The note being written. It outlives views, so that plots can be gathered for it; its text also outlives a reload. */
export const draft = new Store<{ text: string; plots: readonly DraftPlot[] }>({
  text: sessionStorage.getItem(STORAGE_KEY) ?? '',
  plots: [],
});
draft.subscribe(() => sessionStorage.setItem(STORAGE_KEY, draft.state.text));

/** Shrinks an image until the engine takes it. */
function asPng(image: HTMLImageElement, widthPx: number): string {
  const canvas = document.createElement('canvas');
  [canvas.width, canvas.height] = [widthPx, Math.round((widthPx * image.height) / image.width)];
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const url = canvas.toDataURL('image/png');
  return url.length <= (MAX_PLOT_BYTES * 4) / 3 ? url : asPng(image, Math.round(0.75 * widthPx));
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
