export const MAX_NOTE_CHARACTERS = 10_000;
export const MAX_NOTE_PLOTS = 8;
/** As base64 it must fit into one message to the engine. */
export const MAX_PLOT_BYTES = 700_000;

/** An entry of the logbook. Entries are never changed: a correction is a new one. */
export interface Note {
  id: number;
  atMs: number;
  author: string;
  text: string;
  /** The run that it is about. */
  run: number | null;
  /** Set on the entry that ends a shift: who takes over. Its text is the plan that remains. */
  handedTo: string | null;
  plots: { id: number; title: string }[];
}

export interface ReportSection {
  title: string;
  columns: string[];
  rows: string[][];
  /** Stands under the rows, or in their place. */
  remark?: string;
}

/** What a shift has done, in words and tables. Its plan and notes are whole. Times in it are the engine's local ones. */
export interface ShiftReport {
  fromMs: number;
  toMs: number;
  title: string;
  goodS: number;
  /** With `goodS`, these add up to the span. The largest first. */
  lost: { cause: string; lostS: number }[];
  sections: ReportSection[];
}
