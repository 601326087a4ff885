export const FEI4 = { chip: 'FEI4', columns: 80, rows: 336 } as const;

/** Bits 16 to 23 of the chip's words that are no hits. */
const RECORD = { header: 0xe9, address: 0xea, value: 0xec, service: 0xef };
/** Code 14 marks a pulse below the digital threshold, whose time is uncertain, and 15 none at all. */
const LAST_CODE = 13;
const NO_HIT = 15;

export const NO_FEI4_WORD = 'a word is none that an FE-I4 sends';

/** Pixels count from 0. `tot` is the time over threshold in bunch crossings: the chip's code + 1. */
export type OnFei4Hit = (column: number, row: number, tot: number) => void;

/** The chip's words have 24 bits. SiLab's boards put the channel above them, and mark their own trigger words. */
export const isTriggerWord = (word: number): boolean => word >>> 31 === 1;

/** The chip sends one for each bunch crossing that a trigger reads out. */
export const isDataHeader = (word: number): boolean => ((word >>> 16) & 0xff) === RECORD.header;

/** Gives the hits of a data record, which has a pixel and the one above it. False if the chip has no such word. */
export function decodeFei4Word(word: number, onHit: OnFei4Hit): boolean {
  const [column, row] = [(word >>> 17) & 0x7f, (word >>> 8) & 0x1ff];
  if (column > FEI4.columns) {
    const kind = (word >>> 16) & 0xff;
    return kind === RECORD.header || kind === RECORD.address || kind === RECORD.value || kind === RECORD.service;
  }
  const [code, codeAbove] = [(word >>> 4) & 0xf, word & 0xf];
  const lastRow = codeAbove === NO_HIT ? row : row + 1;
  if (column < 1 || row < 1 || lastRow > FEI4.rows || code === NO_HIT) return false;
  if (code <= LAST_CODE) onHit(column - 1, row - 1, code + 1);
  if (codeAbove <= LAST_CODE) onHit(column - 1, row, codeAbove + 1);
  return true;
}
