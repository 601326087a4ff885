import type { CoprocessorStatus } from '../../../common/api/coprocessor.js';
import type { BackendChoice } from '../../../common/trigger/trigger.js';
import { admit } from './admission.js';
import { ClientBook } from './client-book.js';
import { LocalService } from './local-service.js';
import type { RemoteService } from './nats/remote-service.js';

/** Takes an event and a pipeline's name, and gives the result: from this machine, or from workers once it has joined them. */
export class Coprocessor {
  private readonly clients = new ClientBook();
  private readonly local: LocalService;
  private remote: RemoteService | undefined;

  constructor(backend: BackendChoice) {
    this.local = new LocalService(backend);
  }

  async useWorkers(natsUrl: string): Promise<void> {
    // Loaded late, since most engines never need NATS.
    const { RemoteService } = await import('./nats/remote-service.js');
    this.remote = await RemoteService.open(natsUrl);
  }

  /** Rejects with a `RequestError`. */
  request(pipeline: string, payload: Uint8Array, client?: string): Promise<Uint8Array> {
    return this.clients.count(client, () => {
      admit(pipeline, payload);
      return (this.remote ?? this.local).request(pipeline, payload);
    });
  }

  status(): CoprocessorStatus {
    return { clients: this.clients.status(), queues: this.local.status(), nats: this.remote?.status() ?? null };
  }

  async close(): Promise<void> {
    await Promise.all([this.local.close(), this.remote?.close()]);
  }
}
