import type { LinkFormat } from '../link-format.js';
import { readHeader } from './packet.js';

export default { inspect: (bytes, into) => readHeader(bytes, into) === undefined } satisfies LinkFormat;
