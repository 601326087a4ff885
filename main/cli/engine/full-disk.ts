import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { diskFreeB } from '../../campaign/store/disk.js';
import { CommandFailure } from '../terminal/exit.js';

/** Less than an engine needs for its locks, its address and the database's journal. */
const MIN_FREE_B = 1e6;

/** A full disk shows as any of many errors, or as none, since the engine cannot even write down why it failed. */
export async function namingAFullDisk<Result>(folder: CampaignFolder, start: () => Promise<Result>): Promise<Result> {
  try {
    return await start();
  } catch (error) {
    if ((diskFreeB(folder.root) ?? Infinity) >= MIN_FREE_B) throw error;
    throw new CommandFailure(
      `The engine cannot start, because the disk of ${folder.root} is full. No voltage has changed. ` +
        'Free some space, such as by moving old files from raw/ to another disk, and try again.',
    );
  }
}
