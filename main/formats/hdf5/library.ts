import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import type { ready } from 'h5wasm/node';
import { InputError, messageOf } from '../../../common/text/errors.js';

export type Hdf5 = Awaited<typeof ready>;
export type Metadata = ReturnType<Hdf5['get_dataset_metadata']>;

const PAGE_BYTES = 2 ** 16;
/** As the library was built. */
const MEMORY_PAGES = { initial: 256, maximum: 32_768 };
const BASE_MEMORY_BYTES = 2 ** 28;
/** The stored chunk, the buffers of its filters, which grow by doubling, and the rows that are read. */
const COPIES_OF_A_CHUNK = 5;
/** And one more for each MiB. */
const WATCHDOG_S = 10;

/** The library believes whatever size a file claims or decompresses to, so only its memory can set it a limit. */
class BoundedMemory extends WebAssembly.Memory {
  limitBytes = BASE_MEMORY_BYTES;
  /** Whether the library's last request was refused. */
  isExhausted = false;

  override grow(pages: number): number {
    this.isExhausted = this.buffer.byteLength + pages * PAGE_BYTES > this.limitBytes;
    if (this.isExhausted) throw new RangeError('No more memory');
    return super.grow(pages);
  }
}

let memory: BoundedMemory | undefined;
let library: Promise<Hdf5> | undefined;

async function load(): Promise<Hdf5> {
  // The package's entry point starts the library with a memory of its own, so this takes the module beside it.
  const pluginsEntry = createRequire(import.meta.url).resolve('h5wasm-plugins');
  const module = new URL('hdf5_util.js', import.meta.resolve('h5wasm/node'));
  const { default: start } = (await import(module.href)) as { default: (settings: object) => Promise<Hdf5> };
  memory = new BoundedMemory(MEMORY_PAGES);
  const hdf5 = await start({ noInitialRun: true, wasmMemory: memory, printErr: () => undefined });
  // By default HDF5 prints its errors and returns garbage.
  hdf5.activate_throwing_error_handler();
  // The plug-ins' own installer takes its path from a URL, and so fails in a folder with a space in its name.
  hdf5.insert_plugin_search_path(join(dirname(pluginsEntry), 'plugins'), 0);
  return hdf5;
}

/** Loads the WebAssembly library on first use, which spares every other command its start-up time. */
export function loadHdf5(): Promise<Hdf5> {
  return (library ??= load());
}

/** Lets the library take the memory that chunks of this size need. */
export function allowChunks(chunkBytes: number): void {
  memory!.limitBytes = BASE_MEMORY_BYTES + COPIES_OF_A_CHUNK * chunkBytes;
}

/** A corrupt heap of values of varying length sends the library into an endless loop, which only a watchdog ends. */
export function readVaryingValues(byteCount: number, read: () => void): void {
  const seconds = WATCHDOG_S + Math.floor(byteCount / 2 ** 20);
  try {
    runInNewContext('read()', { read }, { timeout: 1000 * seconds });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(`its texts could not be read within the limit of ${seconds} s`, { cause: error });
  }
}

export function openFile(hdf5: Hdf5, path: string): bigint {
  try {
    return hdf5.open(resolve(path), hdf5.H5F_ACC_RDONLY, false);
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Whatever the library threw, in words for the user. */
export function unreadable(place: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const trace = messageOf(error);
  const sizes = /truncated file: eof = (\d+).*stored_eof = (\d+)/.exec(trace);
  if (sizes)
    return new InputError(place, `the file is truncated: ${sizes[1]} of ${sizes[2]} bytes`, 'Copy it again in full');
  const filter = /required filter (.*) is not registered/.exec(trace);
  if (filter) return new InputError(place, `unknown compression ${filter[1]}`, 'Repack the file with Blosc or zlib');
  if (/bad version number/.test(trace)) {
    const remedy = 'If it was written with libver="latest", write it without, or convert it with h5repack --high=2';
    return new InputError(place, 'the file is corrupt, or in a format newer than that of HDF5 1.14', remedy);
  }
  const deepestCause = [...trace.matchAll(/\(\): (.*)/g)].at(-1)?.[1] ?? trace;
  const { isExhausted, limitBytes } = memory!;
  memory!.isExhausted = false;
  const cause = isExhausted
    ? `it needs more than the limit of ${Math.round(limitBytes / 2 ** 20)} MiB of memory`
    : deepestCause;
  return new InputError(place, `the file is corrupt or truncated (${cause})`, 'Copy or convert it again');
}
