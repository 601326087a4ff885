import type { ResultsChoice } from '../../common/review/review.js';
import { Store, useStore } from '../engine/store.js';
import { navigate } from '../engine/route.js';

export interface ReviewState {
  tab: 'table' | 'plot' | 'compare';
  search: string;
  sortBy: string;
  descending: boolean;
  /** From 1. */
  page: number;
  /** Quantities that the table shows besides its own columns. */
  columns: string[];
  results: ResultsChoice;
  /** `run/12`, `analysis/7`, in the order of choosing. */
  chosen: string[];
  plot: { x: string; y: string | null; splitBy: string | null };
}

const STORAGE_KEY = 'beamdesk-review';
const START: ReviewState = {
  tab: 'table',
  search: '',
  sortBy: 'run',
  descending: true,
  page: 1,
  columns: [],
  results: 'online',
  chosen: [],
  plot: { x: 'run', y: null, splitBy: null },
};

/** Outlives the view and a reload, so that opening a run loses neither search nor choice. */
export const review = new Store<ReviewState>({
  ...START,
  ...(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}') as Partial<ReviewState>),
});
review.subscribe(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(review.state)));

export function useReview(): ReviewState {
  return useStore(review, (state) => state);
}

export function choose(sources: readonly string[], isChosen: boolean): void {
  const changing = new Set(sources);
  const others = review.state.chosen.filter((source) => !changing.has(source));
  review.update({ chosen: isChosen ? [...others, ...sources] : others });
}

export function compare(chosen: string[]): void {
  review.update({ chosen, tab: 'compare' });
  navigate({ view: 'runs' });
}

export const numberOf = (source: string): number => Number(source.split('/')[1]);
export const isRun = (source: string): boolean => source.startsWith('run/');
export const titleOf = (source: string): string => `${isRun(source) ? 'Run' : 'Analysis'} ${numberOf(source)}`;
