import { readlinkSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { loadKoffi } from './native.js';

/** A `cpu_set_t`. */
const MASK_BYTES = 128;
/** For run control, the recorder and the rest of the computer. */
const MIN_SHARED_CORES = 4;

/** Linux's number for the calling thread; none on other systems. */
export const ownThreadIds = (): number[] =>
  process.platform === 'linux' ? [Number(basename(readlinkSync('/proc/thread-self')))] : [];

/** The cores on which the scheduler may run each thread. */
export interface Affinity {
  get(threadId: number): number[];
  set(threadId: number, cores: number[]): void;
}

export function systemAffinity(): Affinity | undefined {
  const library = process.platform === 'linux' ? loadKoffi()?.load(null) : undefined;
  if (!library) return undefined;
  const [get, set] = ['get', 'set'].map((verb) => library.func(`int sched_${verb}affinity(int, size_t, void *)`));
  return {
    get(threadId) {
      const mask = new Uint8Array(MASK_BYTES);
      get(threadId, MASK_BYTES, mask);
      return [...Array(8 * MASK_BYTES).keys()].filter((core) => (mask[core >> 3] >> (core & 7)) & 1);
    },
    set(threadId, cores) {
      const mask = new Uint8Array(MASK_BYTES);
      for (const core of cores) mask[core >> 3] |= 1 << (core & 7);
      // It fails for a thread that has ended meanwhile.
      set(threadId, MASK_BYTES, mask);
    },
  };
}

/** Processes and threads come and go while they are read. */
const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
const numbersIn = async (folder: string): Promise<number[]> =>
  (await readdir(folder).catch(() => [])).map(Number).filter(Number.isInteger);

/** Of this process and of those that it has started. */
async function familyThreadIds(): Promise<number[]> {
  const family = [process.pid];
  for (const pid of await numbersIn('/proc')) {
    const parent = /^PPid:\s*(\d+)/m.exec(await textOf(`/proc/${pid}/status`))?.[1];
    if (Number(parent) === process.pid) family.push(pid);
  }
  return (await Promise.all(family.map((pid) => numbersIn(`/proc/${pid}/task`)))).flat();
}

/** One hardware thread of each physical core comes first. The first core comes last, since the system favours it. */
async function bestFirst(cores: number[]): Promise<number[]> {
  const siblings = cores.map((core) => textOf(`/sys/devices/system/cpu/cpu${core}/topology/thread_siblings_list`));
  const isSecond = (await Promise.all(siblings)).map((list, index) => parseInt(list) < cores[index]);
  const others = (wanted: boolean): number[] => cores.filter((_, index) => index > 0 && isSecond[index] === wanted);
  return [...others(false), ...others(true), cores[0]];
}

/**
 * Gives each of these busy-waiting threads a core, and keeps all other threads of this process and its children off
 * those. Linux otherwise wakes a thread on a busy core now and then, and the two take turns of 4 ms. Returns the way to
 * undo it, or nothing if there are too few cores or no koffi.
 */
export async function reserveCores(
  busyThreadIds: number[],
  affinity = systemAffinity(),
): Promise<(() => Promise<void>) | undefined> {
  const allowed = affinity?.get(process.pid) ?? [];
  if (!affinity || allowed.length < busyThreadIds.length + MIN_SHARED_CORES) return undefined;
  const shared = await bestFirst(allowed);
  const own = new Map(busyThreadIds.map((threadId) => [threadId, shared.splice(0, 1)]));
  for (const threadId of await familyThreadIds()) affinity.set(threadId, own.get(threadId) ?? shared);
  return async () => {
    for (const threadId of await familyThreadIds()) affinity.set(threadId, allowed);
  };
}
