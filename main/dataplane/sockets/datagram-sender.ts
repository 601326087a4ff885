import type { Address } from '../data-link.js';
import { NativeSender } from './native-sender.js';
import { hasNativeSockets } from './native-socket.js';
import { PortableSender } from './portable-sender.js';

/** Sends UDP to one address. A datagram that cannot be sent is dropped, and shows in `failure`. */
export interface DatagramSender {
  /** Copies the first `length` bytes, and may queue them until `flush`. It never blocks. */
  send(bytes: Uint8Array, length: number): void;
  flush(): void;
  /** The first, such as a port on which nobody listens, or a full socket buffer. */
  readonly failure: string | undefined;
  /** Resolves after everything has been sent. */
  close(): Promise<void>;
}

export function openDatagramSender(address: Address): Promise<DatagramSender> {
  return hasNativeSockets() ? NativeSender.open(address) : PortableSender.open(address);
}
