import { type LinkFormat, UNNUMBERED } from '../link-format.js';
import { countMgpEvents } from './mgp.js';

export default { ...UNNUMBERED, countEvents: countMgpEvents } satisfies LinkFormat;
