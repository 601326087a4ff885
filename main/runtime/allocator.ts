import { loadKoffi } from './native.js';

// The numbers of glibc's `mallopt`.
const M_TRIM_THRESHOLD = -1;
const M_MMAP_THRESHOLD = -3;

// Of Linux's `madvise`.
const MADV_HUGEPAGE = 14;
const HUGE_PAGE_BYTES = 2n ** 21n;

/** Larger blocks go back to the system when they are freed. */
const MAPPED_FROM_BYTES = 2 ** 22;
/** More than the datagrams that a receiving thread frees at a time, or it would take their pages anew for the next. */
const KEPT_FREE_BYTES = 12 * 2 ** 20;

/**
 * Left to itself, glibc raises both limits as rings and histograms are freed, until the pool of every thread that has
 * ever run keeps up to 64 MB. Each replaced thread then makes the engine larger. Returns whether the limits are set.
 */
export function limitKeptMemory(): boolean {
  const koffi = process.platform === 'linux' ? loadKoffi() : undefined;
  if (!koffi) return false;
  try {
    const mallopt = koffi.load('libc.so.6').func('int mallopt(int, int)');
    return mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_BYTES) === 1 && mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES) === 1;
  } catch {
    // Another C library.
    return false;
  }
}

/**
 * Asks Linux to back memory with huge pages, before its first use. Every packet in a ring otherwise lies on other pages,
 * and looking those up is slow, above all in a virtual machine. The kernel may decline, which changes nothing else.
 */
export function preferHugePages(memory: SharedArrayBuffer): void {
  const koffi = process.platform === 'linux' ? loadKoffi() : undefined;
  if (!koffi) return;
  const address = koffi.address(new Uint8Array(memory));
  const start = address + (-address & (HUGE_PAGE_BYTES - 1n));
  const bytes = (address + BigInt(memory.byteLength) - start) & -HUGE_PAGE_BYTES;
  if (bytes > 0n) koffi.load(null).func('int madvise(void *, size_t, int)')(start, bytes, MADV_HUGEPAGE);
}
