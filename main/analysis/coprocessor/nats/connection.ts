import { connect, type Msg, type NatsConnection } from '@nats-io/transport-node';
import { InputError, messageOf } from '../../../../common/text/errors.js';

export const SUBJECT = {
  request: (pipeline: string): string => `beamdesk.coprocessor.${pipeline}`,
  workerStatus: 'beamdesk.workers.status',
  rollCall: 'beamdesk.workers.roll-call',
  tickets: 'beamdesk.work.tickets',
};
export const QUEUE_GROUP = 'beamdesk-workers';
/** As NATS services report errors. */
export const ERROR_HEADER = { code: 'Nats-Service-Error-Code', text: 'Nats-Service-Error' };

const CONNECT_TIMEOUT_MS = 10_000;

/** Fails if the server cannot be reached now; afterwards it reconnects for ever. */
export async function connectNats(url: string, name: string): Promise<NatsConnection> {
  const { BEAMDESK_NATS_TOKEN: token } = process.env;
  try {
    return await connect({ servers: url, name, token, timeout: CONNECT_TIMEOUT_MS, maxReconnectAttempts: -1 });
  } catch (error) {
    const remedy = 'Start it with "nats-server --jetstream"; if it asks for a token, set BEAMDESK_NATS_TOKEN';
    throw new InputError(url, `the NATS server cannot be used (${messageOf(error)})`, remedy);
  }
}

export function listen(nats: NatsConnection, subject: string, onMessage: (message: Msg) => void): void {
  nats.subscribe(subject, { callback: (error, message) => void (error ?? onMessage(message)) });
}

/** Reports every loss and return of the connection, until it is closed. */
export function watchConnection(nats: NatsConnection, onChange: (isConnected: boolean) => void): void {
  void (async () => {
    for await (const { type } of nats.status()) {
      if (type === 'disconnect' || type === 'reconnect') onChange(type === 'reconnect');
    }
  })();
}

/** Undefined unless the message is JSON that the schema takes: anyone on the server may publish anything. */
export function parseMessage<Value>(
  schema: { parse(value: unknown): Value },
  message: { json(): unknown },
): Value | undefined {
  try {
    return schema.parse(message.json());
  } catch {
    return undefined;
  }
}
