import { alpideDecoder } from '../../alpide/alpide.js';
import type { Decoder } from '../../decoder.js';
import { timepix3Decoder } from '../../timepix3/decoder.js';
import { adeniumDecoder } from './adenium.js';
import { niDecoder } from './ni.js';
import { tluDecoder } from './tlu.js';
import { usbpixDecoders } from './usbpix.js';

export const BUILT_IN_DECODERS: Decoder[] = [
  niDecoder,
  tluDecoder,
  adeniumDecoder,
  alpideDecoder,
  timepix3Decoder,
  ...usbpixDecoders,
];
