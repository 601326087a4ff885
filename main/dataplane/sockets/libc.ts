import { type Koffi, loadKoffi } from '../../runtime/native.js';

/** Passing either kind allocates nothing, if the BigInt was made beforehand. */
type Pointer = ArrayBufferView | bigint | null;

/** The C library's calls for UDP. Their constants and structures are the same on x64 and arm64 Linux. */
export interface Libc {
  koffi: Koffi;
  /** koffi unloads a library to which nothing refers. */
  library: object;
  socket: (family: number, type: number, protocol: number) => number;
  dup3: (from: number, to: number, flags: number) => number;
  close: (descriptor: number) => number;
  bind: (descriptor: number, address: Pointer, bytes: number) => number;
  connect: (descriptor: number, address: Pointer, bytes: number) => number;
  getsockname: (descriptor: number, address: Pointer, bytes: Int32Array) => number;
  setsockopt: (descriptor: number, level: number, option: number, value: Pointer, bytes: number) => number;
  getsockopt: (descriptor: number, level: number, option: number, value: Pointer, bytes: Int32Array) => number;
  recvmmsg: (descriptor: number, messages: Pointer, count: number, flags: number, timeout: null) => number;
  sendmmsg: (descriptor: number, messages: Pointer, count: number, flags: number) => number;
  epollCreate: (flags: number) => number;
  epollControl: (epoll: number, operation: number, descriptor: number, event: Pointer) => number;
  inetPton: (family: number, text: string, address: Pointer) => number;
  ifNameToIndex: (name: string) => number;
  clockGettime: (clock: number, time: Pointer) => number;
  memcpy: (to: Pointer, from: Pointer, bytes: number) => void;
}

let loaded: Libc | null | undefined;

function load(): Libc | null {
  const koffi = process.platform === 'linux' && ['x64', 'arm64'].includes(process.arch) ? loadKoffi() : undefined;
  if (!koffi) return null;
  try {
    const library = koffi.load('libc.so.6');
    // Only glibc has this, and other C libraries lay out their messages differently.
    library.func('const char *gnu_get_libc_version()');
    return {
      koffi,
      library,
      socket: library.func('int socket(int, int, int)'),
      dup3: library.func('int dup3(int, int, int)'),
      close: library.func('int close(int)'),
      bind: library.func('int bind(int, void *, int)'),
      connect: library.func('int connect(int, void *, int)'),
      getsockname: library.func('int getsockname(int, void *, void *)'),
      setsockopt: library.func('int setsockopt(int, int, int, void *, int)'),
      getsockopt: library.func('int getsockopt(int, int, int, void *, void *)'),
      recvmmsg: library.func('int recvmmsg(int, void *, int, int, void *)'),
      sendmmsg: library.func('int sendmmsg(int, void *, int, int)'),
      epollCreate: library.func('int epoll_create1(int)'),
      epollControl: library.func('int epoll_ctl(int, int, int, void *)'),
      inetPton: library.func('int inet_pton(int, const char *, void *)'),
      ifNameToIndex: library.func('int if_nametoindex(const char *)'),
      clockGettime: library.func('int clock_gettime(int, void *)'),
      // The pointer that it returns would be a new BigInt.
      memcpy: library.func('void memcpy(void *, void *, size_t)'),
    };
  } catch {
    return null;
  }
}

/** Undefined on other systems, and without koffi. */
export function findLibc(): Libc | undefined {
  if (loaded === undefined) loaded = load();
  return loaded ?? undefined;
}

export function requireLibc(): Libc {
  const libc = findLibc();
  if (!libc) throw new Error('native sockets need Linux with glibc, and the package koffi');
  return libc;
}
