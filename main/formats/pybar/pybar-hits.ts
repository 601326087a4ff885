import { InputError } from '../../../common/text/errors.js';
import { Faults } from '../faults.js';
import { firstWords, placeOfWord, withSilabTable, withTable, wordSlices } from '../fei4/raw-table.js';
import { decodeFei4Word, FEI4, isDataHeader, isTriggerWord, NO_FEI4_WORD, type OnFei4Hit } from '../fei4/words.js';
import { type Hdf5Table, isHdf5 } from '../hdf5/hdf5-table.js';
import { type HitFormat, type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import type { PlaneFinder } from '../plane-finder.js';
import { chipSettingsOf } from './chip-settings.js';
import { HeaderEvents } from './header-events.js';
import { numberMaskOf, TriggerEvents } from './trigger-events.js';

/** A word's top byte is below this if it is a chip's, and is then the board's channel. */
const CHANNELS = 16;
/** The top four bits of the words of the board's TDC. */
const TDC_KIND = 4;
/** Other chips' words have a top byte like a channel's, but far fewer of them are an FE-I4's. */
const LEAST_VALID_SHARE = 0.9;

/** The channels on which a chip answers, in ascending order. None if these are not the words of an FE-I4. */
function channelsOf(words: Uint32Array): number[] {
  const headers = new Array<number>(CHANNELS).fill(0);
  let [valid, all] = [0, 0];
  const ignore = (): void => {};
  for (const word of words) {
    if (word >>> 24 >= CHANNELS) continue;
    all++;
    if (decodeFei4Word(word, ignore)) valid++;
    if (isDataHeader(word)) headers[word >>> 24]++;
  }
  // Every chip answers every trigger, so a channel with few headers is made of corrupt words.
  const least = Math.max(1, Math.max(...headers) / 100);
  return valid < LEAST_VALID_SHARE * all ? [] : [...headers.keys()].filter((channel) => headers[channel] >= least);
}

/** The plane for each of these channels, or -1. */
function planesOf(path: string, channels: number[], finder: PlaneFinder): number[] {
  const given = finder.givenTo(path);
  const named =
    given === undefined ? channels.map((channel) => finder.named(`${FEI4.chip}_${channel}`, FEI4)) : [given];
  if (!finder.geometry) return named;
  const ofKind = finder.ofKind(FEI4, channels.length);
  if (given === undefined && named.some((plane) => plane >= 0)) return named;
  if (given === undefined && ofKind.length > 0) return channels.map((_, rank) => ofKind.at(rank) ?? -1);
  const plane = given === undefined ? undefined : finder.planes[given];
  if (ofKind.includes(given!) || (plane?.columns === FEI4.columns && plane.rows === FEI4.rows)) return named;
  const problem = `these are FE-I4 words, and ${plane ? `${plane.name} is no such plane` : 'the geometry has no such plane'}`;
  throw new InputError(path, problem, `Give the chip's plane number_of_pixels = ${FEI4.columns}, ${FEI4.rows}`);
}

async function readWords(table: Hdf5Table, reading: HitReading): Promise<void> {
  const { path } = table;
  const { notes } = reading;
  const survey = firstWords(table);
  const channels = channelsOf(survey);
  const planes = planesOf(path, channels, reading.planes);
  const planeByChannel = Array.from({ length: CHANNELS }, (_, channel) => planes[channels.indexOf(channel)] ?? -1);
  const source = reading.openSource(path, 'triggered');
  let [wordIndex, planeIndex, event] = [0, -1, NaN];
  const faults = new Faults(() => placeOfWord(path, wordIndex));

  const triggerWords = survey.filter(isTriggerWord);
  const mask = numberMaskOf(triggerWords);
  const gap = (from: number, to: number): void => {
    for (const plane of planes) if (plane >= 0) source.gaps.push([plane, from, to]);
  };
  const triggers = triggerWords.length > 0 ? new TriggerEvents(mask, { gap, fault: faults.add }) : undefined;
  const settings = triggers ? undefined : await chipSettingsOf(path, notes);
  const byHeaders = settings ? planeByChannel.map(() => new HeaderEvents(settings)) : [];

  const leftOut = { planeless: 0, triggerless: 0 };
  const onHit: OnFei4Hit = (column, row, tot) => {
    if (planeIndex < 0) return void leftOut.planeless++;
    if (Number.isNaN(event)) return void leftOut.triggerless++;
    const plane = reading.planes.planes[planeIndex];
    if (column >= plane.columns || row >= plane.rows) {
      throw pixelOutsideMatrix(placeOfWord(path, wordIndex), plane, column + 1, row + 1, 1);
    }
    source.hits.add(planeIndex, column, row, tot, event);
  };
  const add = (word: number): void => {
    const channel = word >>> 24;
    if (channel < CHANNELS) {
      if (!triggers && isDataHeader(word)) byHeaders[channel].addHeader(word);
      planeIndex = planeByChannel[channel];
      event = (triggers ?? byHeaders[channel]).event;
      if (!decodeFei4Word(word, onHit)) faults.add(NO_FEI4_WORD);
    } else if (triggers && isTriggerWord(word)) triggers.addTrigger(word);
    else if (word >>> 28 !== TDC_KIND) faults.add('a word is of no known kind');
  };
  for (const { first, words } of wordSlices(table, reading.damage)) {
    for (wordIndex = first; wordIndex < first + words.length; wordIndex++) add(words[wordIndex - first]);
    await reading.pause(wordIndex / table.rowCount);
  }

  source.eventCount = Math.max(...(triggers ? [triggers] : byHeaders).map(({ count }) => count));
  source.covers = triggers ? [triggers.first, triggers.last] : [0, source.eventCount - 1];
  if (!triggers) notes.push(`${path} has no trigger words, so its events are counted from 0.`);
  else if (mask === undefined) notes.push(`${path}: the trigger words hold no numbers, so they are counted from 0.`);
  if (channels.length > 1) {
    const names = planes.map(
      (plane, rank) => `${channels[rank]} is ${reading.planes.planes[plane]?.name ?? 'no plane'}`,
    );
    notes.push(`${path}: channel ${names.join(', ')}.`);
  }
  if (leftOut.planeless > 0) notes.push(`${path}: ${leftOut.planeless} hits of channels without a plane are left out.`);
  if (leftOut.triggerless > 0)
    notes.push(`${path}: ${leftOut.triggerless} hits have no trigger number, and are left out.`);
  notes.push(...faults.notes());
}

const channelCountOf = async (path: string): Promise<number> =>
  (await withSilabTable(path, (table) => channelsOf(firstWords(table)).length)) ?? 0;

/** The `/raw_data` of pyBAR: the words of one or several FE-I4, and those of the board's trigger input and TDC. */
export const pybarHits: HitFormat = {
  name: 'pyBAR raw FE-I4 words',
  sensor: FEI4,
  recognises: async (head, path) => isHdf5(head) && (await channelCountOf(path)) > 0,
  holdsOnePlane: async (path) => (await channelCountOf(path)) === 1,
  async read(paths, reading) {
    for (const [index, path] of paths.entries()) {
      const pause = (share: number): Promise<void> => reading.pause((index + share) / paths.length);
      await withTable(path, ['raw_data'], (table) => readWords(table, { ...reading, pause }));
    }
  },
};
