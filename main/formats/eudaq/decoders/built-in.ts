import { alpideDecoder } from '../../alpide/alpide.js';
import type { Decoder } from '../../decoder.js';
import { timepix3Decoder } from '../../timepix3/decoder.js';
import { adeniumDecoder } from './adenium.js';
import { niDecoder } from './ni.js';
import { tluDecoder } from './tlu.js';
import { usbpixDecoders } from './usbpix.js';

/** None takes an earlier one's planes for their matrix. Adenium planes may have the type ALPIDE, so Adenium is earlier. */
export const BUILT_IN_DECODERS: Decoder[] = [
  niDecoder,
  tluDecoder,
  adeniumDecoder,
  alpideDecoder,
  timepix3Decoder,
  ...usbpixDecoders,
];
