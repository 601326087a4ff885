import { type LinkFormat, UNNUMBERED } from '../link-format.js';
import { countM2egpEvents } from './m2egp-file.js';

export default { ...UNNUMBERED, countEvents: countM2egpEvents } satisfies LinkFormat;
