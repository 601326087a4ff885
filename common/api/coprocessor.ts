import { z } from 'zod';
import type { BackendIdentity } from '../trigger/trigger.js';

/** Half of what a NATS server takes by default, and more than the largest event of any pipeline. */
export const MAX_PAYLOAD_BYTES = 2 ** 19;
export const MAX_BATCH_EVENTS = 512;
/** Bin n holds the batches of more than 2^(n-1) and at most 2^n events. */
export const BATCH_SIZE_BINS = Math.log2(MAX_BATCH_EVENTS) + 1;
/** Names the sender of a request, over HTTP and NATS alike. */
export const CLIENT_HEADER = 'Beamdesk-Client';

/** The codes are HTTP's, and hold over NATS too. */
export const ANSWER_CODE = { badPayload: 400, unknownPipeline: 404, tooLarge: 413, failed: 500, unavailable: 503 };

/** Why one request gets no result. */
export class RequestError extends Error {
  override readonly name = 'RequestError';

  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** Without credentials, since it is stored with analyses and shown in the console. */
export const natsUrlSchema = z
  .string()
  .trim()
  .regex(
    /^((nats|tls):\/\/)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i,
    'Give nats://HOST:PORT, and any token in BEAMDESK_NATS_TOKEN',
  );

const backendIdentitySchema: z.ZodType<BackendIdentity> = z.object({
  kind: z.enum(['gpu', 'cpu']),
  api: z.enum(['webgpu', 'vulkan']).optional(),
  adapter: z.string(),
  software: z.boolean(),
  fallbackReason: z.string().optional(),
});

const clientStatusSchema = z.object({
  name: z.string(),
  answered: z.number(),
  refused: z.number(),
  waiting: z.number(),
  /** Summed over the answered requests. */
  totalTimeMs: z.number(),
  idleS: z.number(),
  lastRefusal: z.string().nullable(),
});
export type ClientStatus = z.output<typeof clientStatusSchema>;

const queueStatusSchema = z.object({
  pipeline: z.string(),
  /** Null until the first batch has been computed. */
  backend: backendIdentitySchema.nullable(),
  /** Set once the CPU has taken over from a GPU. */
  gpuLoss: z.string().nullable(),
  events: z.number(),
  waiting: z.number(),
  batchSizes: z.array(z.number()).length(BATCH_SIZE_BINS),
});
export type QueueStatus = z.output<typeof queueStatusSchema>;

export const workerStatusSchema = z.object({
  id: z.string(),
  host: z.string(),
  pid: z.number(),
  softwareVersion: z.string(),
  backend: backendIdentitySchema,
  clients: z.array(clientStatusSchema),
  queues: z.array(queueStatusSchema),
  /** Batches of re-analyses. */
  workItems: z.number(),
  isLeaving: z.boolean(),
});
export type WorkerStatus = z.output<typeof workerStatusSchema>;

export interface CoprocessorStatus {
  clients: ClientStatus[];
  /** The engine's own; they stay empty while it hands requests to workers. */
  queues: QueueStatus[];
  nats: {
    url: string;
    isConnected: boolean;
    /** Requests that had to be sent again. */
    resent: number;
    workers: (WorkerStatus & { silentS: number; isLost: boolean })[];
  } | null;
}
