import { badBlock, type Decoder, type RawEvent } from '../../decoder.js';

const INPUTS = [0, 1, 2, 3, 4, 5];
const FINE_STEP_NS = 25 / 32;
/** By the length of the block: where each input's fine time stands, and the mask of those that fired. */
const BLOCK_LAYOUTS: Partial<Record<number, { fineAt: number[]; firedAt: number }>> = {
  7: { fineAt: [0, 1, 2, 3, 4, 5], firedAt: 6 },
  24: { fineAt: [11, 10, 9, 8, 19, 18], firedAt: 2 },
};

function inputsOf(event: RawEvent): { fired: number; fine: number[] } {
  const block = event.blocks.get(0);
  if (block) {
    const layout = BLOCK_LAYOUTS[block.length];
    if (!layout) throw badBlock(0, 0, `it has ${block.length} bytes, not 7 or 24`);
    return { fired: block[layout.firedAt], fine: layout.fineAt.map((at) => block[at]) };
  }
  const tags = event.tags();
  // The older EUDET unit writes the tag in lower case, and has no fine times.
  const fired = parseInt(tags.get('TRIGGER') ?? tags.get('trigger') ?? '0', 2);
  return { fired, fine: INPUTS.map((input) => Number(tags.get(`FINE_TS${input}`))) };
}

/** The AIDA and EUDET trigger logic units. Trigger number and time stand in the event's header. */
export const tluDecoder: Decoder = {
  descriptions: ['TluRawDataEvent'],
  chip: 'TLU',
  start: () => (event, sink) => {
    const { fired, fine } = inputsOf(event);
    sink.triggerInputs(INPUTS.map((input) => (fired & (1 << input) ? fine[input] * FINE_STEP_NS : null)));
  },
};
