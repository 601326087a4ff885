import { lookup } from 'node:dns/promises';
import { closeSync, openSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { getSystemErrorName } from 'node:util';
import type { Address } from '../data-link.js';
import { requireLibc } from './libc.js';

export const AF_INET = 2;
const AF_INET6 = 10;
export const SOCK_DGRAM = 2;
const O_NONBLOCK = 0x800;
export const O_CLOEXEC = 0x80000;
const SOL_SOCKET = 1;
export const SOL_UDP = 17;
const IPV4_ADDRESS_BYTES = 16;
const IPV6_ADDRESS_BYTES = 28;
const BUFFER_BYTES = 2 ** 26;

export const SocketOption = {
  error: 4,
  sendBuffer: 7,
  receiveBuffer: 8,
  forcedSendBuffer: 32,
  forcedReceiveBuffer: 33,
  timestampsNs: 35,
  memoryInfo: 55,
} as const;

/** Of `SOL_UDP`. A train is datagrams of one length that pass through the kernel as one. */
export const UdpOption = { sendTrains: 103, receiveTrains: 104 } as const;

/** Worded like Node's own: "bind EADDRINUSE 127.0.0.1:5030". */
export function systemError(call: string, errno: number, address?: Address): Error {
  const code = getSystemErrorName(-errno);
  const place = address ? ` ${address.host}${address.port ? `:${address.port}` : ''}` : '';
  return Object.assign(new Error(`${call} ${code}${place}`), { code });
}

/** A `sockaddr_in` or `sockaddr_in6`. */
function encodeAddress({ host, port }: Address): Buffer {
  const libc = requireLibc();
  const family = isIPv6(host) ? AF_INET6 : AF_INET;
  const bytes = Buffer.alloc(family === AF_INET6 ? IPV6_ADDRESS_BYTES : IPV4_ADDRESS_BYTES);
  const [digits, zone] = host.split('%');
  bytes.writeUInt16LE(family, 0);
  bytes.writeUInt16BE(port, 2);
  libc.inetPton(family, digits, bytes.subarray(family === AF_INET6 ? 8 : 4));
  if (zone) bytes.writeUInt32LE(Number(zone) || libc.ifNameToIndex(zone), 24);
  return bytes;
}

/** The file descriptor of a UDP socket that never blocks. */
export class Descriptor {
  private readonly libc = requireLibc();
  /** Node closes what a thread has opened through `fs` however that thread ends, so the socket takes a file's place. */
  number = openSync('/dev/null', 'r');

  /** `prepare` sets the options that have to be in force before the first datagram. */
  static async open(
    call: 'bind' | 'connect',
    { host, port }: Address,
    prepare: (descriptor: Descriptor) => void,
  ): Promise<Descriptor> {
    const resolved = { host: isIPv6(host) ? host : (await lookup(host || '0.0.0.0', 4)).address, port };
    const address = encodeAddress(resolved);
    const descriptor = new Descriptor();
    const { libc, number } = descriptor;
    const check = (result: number): number => {
      if (result < 0) throw systemError(call, libc.koffi.errno(), resolved);
      return result;
    };
    try {
      const socket = check(libc.socket(address.readUInt16LE(0), SOCK_DGRAM | O_NONBLOCK | O_CLOEXEC, 0));
      try {
        check(libc.dup3(socket, number, O_CLOEXEC));
      } finally {
        libc.close(socket);
      }
      prepare(descriptor);
      check(libc[call](number, address, address.length));
      return descriptor;
    } catch (error) {
      descriptor.close();
      throw error;
    }
  }

  get isOpen(): boolean {
    return this.number >= 0;
  }

  localPort(): number {
    const address = Buffer.alloc(IPV6_ADDRESS_BYTES);
    this.libc.getsockname(this.number, address, Int32Array.of(address.length));
    return address.readUInt16BE(2);
  }

  /** Returns whether the kernel took it. */
  setOption(option: number, value: number, level = SOL_SOCKET): boolean {
    return this.libc.setsockopt(this.number, level, option, Int32Array.of(value), 4) === 0;
  }

  /** Zeros, if the kernel does not know the option. */
  readOption(option: number, words: number): Uint32Array {
    const value = new Uint32Array(words);
    this.libc.getsockopt(this.number, SOL_SOCKET, option, value, Int32Array.of(value.byteLength));
    return value;
  }

  /** Forcing needs CAP_NET_ADMIN. Others get at most net.core.rmem_max or wmem_max. */
  enlargeBuffer(forcedOption: number, plainOption: number): void {
    if (!this.setOption(forcedOption, BUFFER_BYTES)) this.setOption(plainOption, BUFFER_BYTES);
  }

  close(): void {
    if (this.isOpen) closeSync(this.number);
    this.number = -1;
  }
}
