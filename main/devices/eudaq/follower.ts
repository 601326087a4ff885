import { readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { AlarmCondition, DeviceReport } from '../../../common/devices/devices.js';
import { messageOf } from '../../../common/text/errors.js';
import { RELAY_TYPES } from '../../../common/eudaq/eudaq.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import { EventFile } from '../../formats/eudaq/event-file.js';
import type { Device, RunStart } from '../device.js';
import { Relay } from './relay.js';
import type { FollowerSettings } from './settings.js';

const LOOK_PERIOD_MS = 100;
const BUSY_MS = 2;
/** Read at a time, so that run control stays responsive. */
const SLICE_BYTES = 2 ** 18;

interface Found {
  path: string;
  stats: Stats;
}

/** The file itself, or a folder's `.raw` files, oldest first. */
function filesAt(path: string): Found[] {
  const found = (at: string): Found[] => {
    const stats = statSync(at, { throwIfNoEntry: false });
    return stats ? [{ path: at, stats }] : [];
  };
  const [own] = found(path) as (Found | undefined)[];
  if (!own?.stats.isDirectory()) return own ? [own] : [];
  const files = readdirSync(path).flatMap((name) => (name.endsWith('.raw') ? found(join(path, name)) : []));
  return files.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs || a.path.localeCompare(b.path));
}

const identityOf = ({ path, stats }: Found): string => `${stats.ino} ${path}`;

/** Follows a `.raw` file that somebody else is writing. */
export class EudaqFollower implements Device {
  private file: EventFile | undefined;
  private damage: string | undefined;
  private run: { relay: Relay; ending: AbortController; following: Promise<void> } | undefined;

  constructor(private device: DeviceSetup<FollowerSettings>) {}

  async connect(): Promise<void> {}

  poll(): Promise<DeviceReport> {
    const { device, file, damage } = this;
    const { name, settings } = device;
    const remedy = 'What comes before is kept. The next file is followed when it appears.';
    const conditions: AlarmCondition[] = damage
      ? [{ code: 'unreadable-data', severity: 'error', what: damage, remedy }]
      : [];
    const isThere = [settings.path, join(settings.path, '..')].some((path) =>
      statSync(path, { throwIfNoEntry: false }),
    );
    return Promise.resolve({
      identity: file ? `Follows ${file.path}` : `Waits for ${settings.path}`,
      values: [],
      readings: [
        { path: `${name}.events`, title: 'Events read from the file', unit: '', value: file?.eventCount ?? null },
        { path: `${name}.unread`, title: 'Not yet read', unit: 'B', value: file ? file.sizeBytes - file.offset : null },
      ],
      conditions,
      objections: isThere ? [] : [`Neither ${settings.path} nor its folder exists. Check ${name}.path.`],
    });
  }

  configure(setup: Setup): Promise<void> {
    return this.apply(setup);
  }

  apply({ devices }: Setup): Promise<void> {
    this.device = devices.find(({ name }) => name === this.device.name) as DeviceSetup<FollowerSettings>;
    return Promise.resolve();
  }

  verify(): Promise<boolean> {
    return Promise.resolve(false);
  }

  async start({ dataPort }: RunStart): Promise<void> {
    const relay = await Relay.open(RELAY_TYPES.file, this.device.name, dataPort);
    const ending = new AbortController();
    this.damage = undefined;
    const following = this.follow(relay, ending.signal).catch((error) => void (this.damage = messageOf(error)));
    this.run = { relay, ending, following };
  }

  async stop(): Promise<Record<string, number>> {
    const { run } = this;
    this.run = undefined;
    run?.ending.abort();
    await run?.following;
    return run?.relay.close() ?? {};
  }

  async disconnect(): Promise<void> {
    await this.stop();
  }

  /** Begins with the newest file, and goes on to each that appears. */
  private async follow(relay: Relay, signal: AbortSignal): Promise<void> {
    const { path, from } = this.device.settings;
    const present = filesAt(path);
    const done = new Set(present.slice(0, -1).map(identityOf));
    const nextFile = (): Found | undefined => filesAt(path).find((found) => !done.has(identityOf(found)));
    let skipBytes = from === 'end' ? (present.at(-1)?.stats.size ?? 0) : 0;
    while (!signal.aborted) {
      const found = nextFile();
      if (!found) {
        await sleep(LOOK_PERIOD_MS);
        continue;
      }
      done.add(identityOf(found));
      const file = (this.file = new EventFile(found.path));
      try {
        await this.read(file, skipBytes, relay, signal, () => nextFile() !== undefined);
        // It was written anew.
        if (file.sizeBytes < file.offset) done.delete(identityOf(found));
      } catch (error) {
        this.damage = messageOf(error);
      } finally {
        file.close();
      }
      skipBytes = 0;
    }
  }

  private async read(
    file: EventFile,
    skipBytes: number,
    relay: Relay,
    signal: AbortSignal,
    hasSuccessor: () => boolean,
  ): Promise<void> {
    let isLastLook = false;
    while (!signal.aborted && file.offset <= file.sizeBytes) {
      const sliceEnd = file.offset + SLICE_BYTES;
      for (let event; file.offset < sliceEnd && (event = file.next());)
        if (file.offset > skipBytes) relay.send(event.bytes);
      while (relay.isBusy && !signal.aborted) await sleep(BUSY_MS);
      if (file.offset >= sliceEnd) await setImmediate();
      else if (isLastLook) return file.checkEnd();
      else {
        isLastLook = hasSuccessor();
        await sleep(LOOK_PERIOD_MS);
      }
    }
  }
}
