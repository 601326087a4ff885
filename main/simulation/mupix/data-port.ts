import { type DatagramSender, openDatagramSender } from '../../dataplane/sockets/datagram-sender.js';
import type { Datagram } from '../emulators/faulty-link.js';

/** The board's way out for hits. Like a real board, it does not learn what becomes of them. */
export class DataPort {
  private current: { host: string; port: number; sender?: DatagramSender; waiting: Uint8Array[] } | undefined;
  private opened: Promise<DatagramSender | undefined> = Promise.resolve(undefined);

  /** Each run may name another address. Its first packets wait, in their order, for the socket. */
  send({ bytes, host, port }: Datagram): void {
    if (this.current?.host !== host || this.current.port !== port) this.open(host, port);
    const { sender, waiting } = this.current!;
    if (!sender) return void waiting.push(new Uint8Array(bytes));
    sender.send(bytes, bytes.length);
    sender.flush();
  }

  async close(): Promise<void> {
    this.current = undefined;
    await (await this.opened)?.close();
  }

  private open(host: string, port: number): void {
    void this.close();
    const current: typeof this.current = (this.current = { host, port, waiting: [] });
    this.opened = openDatagramSender({ host, port }).then(
      (sender) => {
        for (const bytes of current.waiting.splice(0)) sender.send(bytes, bytes.length);
        sender.flush();
        return (current.sender = sender);
      },
      // The waiting packets are lost, and the next one tries again.
      () => (this.current = undefined),
    );
  }
}
