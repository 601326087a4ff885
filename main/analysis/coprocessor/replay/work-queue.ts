import { AckPolicy, type Consumer, type JetStreamClient, jetstreamManager, RetentionPolicy } from '@nats-io/jetstream';
import { nanos, type NatsConnection } from '@nats-io/transport-node';
import { z } from 'zod';
import { InputError, messageOf } from '../../../../common/text/errors.js';
import { SUBJECT } from '../nats/connection.js';

const STREAM = 'BEAMDESK_WORK';
const CONSUMER = 'workers';
/** A ticket whose worker has been silent for this long goes to another. */
export const ACK_WAIT_MS = 5000;

/**
 * The queue holds only tickets. The item stays with its owner, the re-analysis, where a worker fetches it and returns
 * the result, in pieces of any size that the server takes. So nothing is left on the server if the owner dies.
 */
export const ticketSchema = z.object({
  owner: z.uuid(),
  item: z.int(),
  itemBytes: z.int(),
  /** Its hash. */
  recipe: z.string(),
  recipeBytes: z.int(),
});
export type Ticket = z.output<typeof ticketSchema>;

/** What a worker asks of an owner, in the header `CALL_HEADER`. The answer's first byte is 0 if the item is settled. */
export const callSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['item', 'recipe']), item: z.int(), from: z.int(), to: z.int() }),
  z.object({ kind: z.literal('result'), item: z.int(), attempt: z.string(), totalBytes: z.int() }),
  z.object({ kind: z.literal('failure'), item: z.int() }),
]);
export type Call = z.output<typeof callSchema>;
export const CALL_HEADER = 'Beamdesk-Call';

export const ownerSubject = (owner: string): string => `beamdesk.owners.${owner}`;

/** Creates the queue if the server lacks it. */
export async function openWorkQueue(nats: NatsConnection): Promise<{ client: JetStreamClient; consumer: Consumer }> {
  try {
    const manager = await jetstreamManager(nats);
    await manager.streams.add({ name: STREAM, subjects: [SUBJECT.tickets], retention: RetentionPolicy.Workqueue });
    const settings = { durable_name: CONSUMER, ack_policy: AckPolicy.Explicit, ack_wait: nanos(ACK_WAIT_MS) };
    const client = manager.jetstream();
    return { client, consumer: client.consumers.getConsumerFromInfo(await manager.consumers.add(STREAM, settings)) };
  } catch (error) {
    const problem = `the NATS server gives no work queue (${messageOf(error)})`;
    throw new InputError(nats.getServer(), problem, 'Start it with "nats-server --jetstream"');
  }
}
