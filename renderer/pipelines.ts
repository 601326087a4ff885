import type { PipelineEntry } from './engine/pipeline-entry.js';
import { richEntry } from './rich/entry.js';
import { telescopeEntry } from './telescope/entry.js';
import { veloEntry } from './velo/entry.js';

/** The console's one list of pipelines. One that is not here gets the views that all have. */
export const PIPELINES: readonly PipelineEntry[] = [telescopeEntry, richEntry, veloEntry];
