import { type LinkFormat, UNNUMBERED } from '../link-format.js';
import { FRAGMENT_INDEXERS } from './fragment-index.js';

export default { ...UNNUMBERED, indexer: FRAGMENT_INDEXERS.m2egp } satisfies LinkFormat;
