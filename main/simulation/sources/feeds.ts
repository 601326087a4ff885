import { tel62Feed } from '../rich/tel62-feed.js';
import { veloFeed } from '../velo/live.js';
import { chodFeed, hitCountFeed } from './channel-events.js';
import type { FeedFactory } from './feed.js';

/** What emulated sources send, by the setup's pipeline. */
export const FEEDS: Record<string, FeedFactory> = {
  'hit-count': hitCountFeed,
  chod: chodFeed,
  rich: tel62Feed,
  velo: veloFeed,
  'fast-velo': veloFeed,
};
