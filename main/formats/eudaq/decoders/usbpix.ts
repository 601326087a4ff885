import { badBlock, blockOf, type Decoder } from '../../decoder.js';
import { decodeFei4Word, FEI4, isDataHeader, isTriggerWord, NO_FEI4_WORD, type OnFei4Hit } from '../../fei4/words.js';
import { FLAG } from '../event.js';
import { u32At } from '../fields.js';

const WORD_BYTES = 4;
/** Two words after the chip's own hold the trigger number: its top byte, and the rest. */
const TRIGGER_BYTES = 8;
const NO_TRIGGER = 0xffff_ffff;
const HEADERS_OF_A_TRIGGER = 16;
/** As EUDAQ numbers the sensors. */
const FIRST_SENSOR = { byBlock: 10, byChannel: 20 };

function checkLength(block: Uint8Array, id: number, leastBytes: number): void {
  if (block.length < leastBytes || block.length % WORD_BYTES !== 0)
    throw badBlock(id, block.length, 'it ends too early');
}

/** A block for each chip. The name of the events is also that of their planes. */
function blockPerChip(description: string): Decoder {
  return {
    descriptions: [description],
    ...FEI4,
    chip: description,
    firstSensor: FIRST_SENSOR.byBlock,
    start: () => (event, sink) => {
      const isSwapped = Number(event.tags().get('SWAP_XY') ?? 0) !== 0;
      for (const [id, block] of event.blocks) {
        checkLength(block, id, TRIGGER_BYTES);
        const sensor = FIRST_SENSOR.byBlock + id;
        const onHit: OnFei4Hit = (column, row, tot) =>
          isSwapped ? sink.hit(sensor, row, column, tot) : sink.hit(sensor, column, row, tot);
        const end = block.length - TRIGGER_BYTES;
        let headers = 0;
        for (let at = 0; at < end; at += WORD_BYTES) {
          const word = u32At(block, at);
          if (isDataHeader(word)) headers++;
          else if (!decodeFei4Word(word, onHit)) sink.passOver(NO_FEI4_WORD);
        }
        if (headers !== HEADERS_OF_A_TRIGGER)
          throw badBlock(id, end, `it has ${headers} data headers, not ${HEADERS_OF_A_TRIGGER}`);
        if (event.flags & FLAG.trigger || u32At(block, end) === NO_TRIGGER) continue;
        sink.triggerNumber(block[end] * 2 ** 24 + (u32At(block, end + WORD_BYTES) & 0xff_ffff));
      }
    },
  };
}

/** One block, with a trigger word and then the words of all the board's channels. */
const thirdGeneration: Decoder = {
  descriptions: ['USBPIX_GEN3'],
  ...FEI4,
  chip: 'USBPIX_GEN3_BOARD',
  start: () => (event, sink) => {
    const block = blockOf(event, 0);
    checkLength(block, 0, WORD_BYTES);
    // Board 201's channel 1 is the sensor 20121, or the plane USBPIX_GEN3_BOARD_201_21.
    const firstSensor = 100 * (Number(event.tags().get('board')) || 0) + FIRST_SENSOR.byChannel;
    let word = u32At(block, 0);
    if (isTriggerWord(word) && !(event.flags & FLAG.trigger)) sink.triggerNumber(word & 0xff_ffff);
    const onHit: OnFei4Hit = (column, row, tot) => sink.hit(firstSensor + (word >>> 24), column, row, tot);
    for (let at = 0; at < block.length; at += WORD_BYTES) {
      word = u32At(block, at);
      if (word >>> 28 === 0 && !decodeFei4Word(word, onHit)) sink.passOver(NO_FEI4_WORD);
    }
  },
};

/** FE-I4 chips on USBPix boards, as STControl sends them. */
export const usbpixDecoders = [blockPerChip('USBPIXI4'), blockPerChip('USBPIXI4B'), thirdGeneration];
