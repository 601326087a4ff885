import { badBlock, type Decoder, type RawEvent } from '../../decoder.js';

const FINE_TAGS = [0, 1, 2, 3, 4, 5].map((input) => `FINE_TS${input}`);
const FINE_STEP_NS = 25 / 32;
/** By the length of the block: where each input's fine time stands, and the mask of those that fired. */
const BLOCK_LAYOUTS: Partial<Record<number, { fineAt: number[]; firedAt: number }>> = {
  7: { fineAt: [0, 1, 2, 3, 4, 5], firedAt: 6 },
  24: { fineAt: [11, 10, 9, 8, 19, 18], firedAt: 2 },
};

function inputTimesOf(event: RawEvent): (number | null)[] {
  const block = event.blocks.get(0);
  if (block) {
    const layout = BLOCK_LAYOUTS[block.length];
    if (!layout) throw badBlock(0, 0, `it has ${block.length} bytes, not 7 or 24`);
    const fired = block[layout.firedAt];
    return layout.fineAt.map((at, input) => (fired & (1 << input) ? block[at] * FINE_STEP_NS : null));
  }
  const tags = event.tags();
  // The older EUDET unit writes the tag in lower case, and has no fine times.
  const fired = parseInt(tags.get('TRIGGER') ?? tags.get('trigger') ?? '0', 2);
  return FINE_TAGS.map((tag, input) => (fired & (1 << input) ? Number(tags.get(tag)) * FINE_STEP_NS : null));
}

/** The AIDA and EUDET trigger logic units. Trigger number and time stand in the event's header. */
export const tluDecoder: Decoder = {
  descriptions: ['TluRawDataEvent'],
  chip: 'TLU',
  start: () => (event, sink) => sink.triggerInputs(inputTimesOf(event)),
};
