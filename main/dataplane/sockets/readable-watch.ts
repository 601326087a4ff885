import { createSocket } from 'node:dgram';
import { AF_INET, O_CLOEXEC, SOCK_DGRAM, systemError } from './descriptor.js';
import { requireLibc } from './libc.js';

const EPOLL_CTL_ADD = 1;
const EPOLL_CTL_DEL = 2;
/** An `epoll_event` that asks for EPOLLIN. */
const READABLE = Int32Array.of(1, 0, 0, 0);

/**
 * Tells the event loop when datagrams wait, without taking them.
 *
 * `koffi.node.poll` would abort the process when its thread is terminated, so Node has to own the handle. It gets a
 * socket whose descriptor is then replaced by an epoll set. That set is readable while datagrams wait, and Node's
 * attempt to receive from it fails and takes nothing. The error event is the signal.
 */
export class ReadableWatch {
  private readonly libc = requireLibc();
  private readonly handle = createSocket('udp4');
  private readonly epoll: number;
  private callback: (() => void) | undefined;

  constructor(private readonly watched: number) {
    const { libc } = this;
    this.epoll = this.check(libc.socket(AF_INET, SOCK_DGRAM | O_CLOEXEC, 0));
    this.handle.bind({ fd: this.epoll, exclusive: true }).unref();
    this.handle.on('error', () => this.callback?.());
    const created = this.check(libc.epollCreate(O_CLOEXEC));
    libc.dup3(created, this.epoll, O_CLOEXEC);
    libc.close(created);
  }

  /** Without a callback, an arriving datagram wakes nobody, and the thread may end. */
  set(callback: (() => void) | undefined): void {
    if (!callback !== !this.callback) {
      this.check(this.libc.epollControl(this.epoll, callback ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, this.watched, READABLE));
    }
    this.callback = callback;
    if (callback) this.handle.ref();
    else this.handle.unref();
  }

  close(): void {
    this.callback = undefined;
    this.handle.close();
  }

  private check(result: number): number {
    if (result < 0) throw systemError('epoll', this.libc.koffi.errno());
    return result;
  }
}
