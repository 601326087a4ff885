import { readEventLinkHeader } from './event-link.js';
import type { LinkFormat } from './link-format.js';

export default { inspect: readEventLinkHeader } satisfies LinkFormat;
