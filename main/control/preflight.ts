import type { PreflightItem } from '../../common/runs/run-control.js';
import type { Setup } from '../../common/setup/setup.js';
import type { Detector } from './detector.js';
import type { StorageWatch } from './storage-watch.js';

const megabytes = (bytes: number): string => `${Math.floor(bytes / 1e6).toLocaleString('en-US')} MB`;

/** What has to be true before a run starts. */
export class Preflight {
  constructor(
    private readonly detector: Pick<Detector, 'statuses'>,
    private readonly storage: Pick<StorageWatch, 'problem' | 'look'>,
    private readonly freeB: () => number | null,
  ) {}

  /** The list goes by what was last seen of the disk. */
  lookAtDisk(): Promise<void> {
    return this.storage.look();
  }

  list(setup: Setup): PreflightItem[] {
    const ofDevices = this.detector.statuses.map(({ name, isConnected, linkError, objections }) => ({
      subject: name,
      check: `${name} is connected and ready`,
      problem: isConnected
        ? objections.join(' ') || null
        : `${name} is not connected (${linkError ?? 'no answer yet'}). Check its power, cable and address.`,
    }));
    return [...ofDevices, this.disk(setup)];
  }

  disk({ recording: { diskReserveB } }: Setup): PreflightItem {
    const freeB = this.freeB();
    const problem =
      freeB !== null && freeB < diskReserveB
        ? `The disk has ${megabytes(freeB)} free, less than the reserve of ${megabytes(diskReserveB)}. ` +
          'Free some space, or lower recording.disk_reserve.'
        : null;
    return { subject: 'disk', check: 'The disk has room', problem: this.storage.problem ?? problem };
  }
}
