import { Agent, request } from 'node:http';
import type { EngineAddress } from '../common/api/engine-address.js';
import { serve } from '../main/runtime/thread.js';
import { nowMs } from '../main/runtime/clock.js';

interface Load {
  address: EngineAddress;
  pipeline: string;
  /** An event's number is its index. */
  packets: Uint8Array[];
  /** How many each must give. */
  tracks: number[];
  clients: number;
  untilMs: number;
}

const REPLY_BYTE = { id: 4, trackCount: 16 };

/** Each client has a connection, and sends its next event when it has the answer to the last. */
export class Clients {
  /** With a timeout, it drops an idle connection before the server does. */
  private readonly agent = new Agent({ keepAlive: true, timeout: 60_000 });
  private sent = 0;

  /** Returns each request's time in ms. */
  async send(load: Load): Promise<number[]> {
    const timesMs: number[] = [];
    const client = async (): Promise<void> => {
      do {
        const [id, startMs] = [this.sent++ % load.packets.length, nowMs()];
        const reply = await this.post(load, load.packets[id]);
        timesMs.push(nowMs() - startMs);
        if (reply.readUInt32LE(REPLY_BYTE.id) !== id || reply.readUInt32LE(REPLY_BYTE.trackCount) !== load.tracks[id]) {
          throw new Error(`Event ${id} got another result than before`);
        }
      } while (nowMs() < load.untilMs);
    };
    await Promise.all(Array.from({ length: load.clients }, client));
    return timesMs;
  }

  private post({ address: { url, token }, pipeline }: Load, packet: Uint8Array): Promise<Buffer> {
    const options = { method: 'POST', agent: this.agent, headers: { Authorization: `Bearer ${token}` } };
    return new Promise((resolve, reject) => {
      const sending = request(`${url}/coprocessor?pipeline=${pipeline}`, options, (response) => {
        const chunks: Buffer[] = [];
        response.on('data', (chunk: Buffer) => chunks.push(chunk));
        response.on('end', () => {
          if (response.statusCode === 200) resolve(Buffer.concat(chunks));
          else reject(new Error(Buffer.concat(chunks).toString()));
        });
      });
      sending.on('error', reject).end(packet);
    });
  }
}

serve(new Clients());
