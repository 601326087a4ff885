import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { MAX_DATAGRAM_BYTES } from '../../dataplane/sockets/message-table.js';
import { hasNativeSockets, MAX_RECEIVED, NativeSocket } from '../../dataplane/sockets/native-socket.js';
import { nowMs, sleepMs } from '../../runtime/clock.js';
import { LOOPBACK } from '../emulators/emulators.js';

/** The kernel dates each datagram, so it may wait. Collecting them spares their sender the cost of waking a thread. */
const COLLECT_MS = 0.25;
/** Then the thread takes its messages. */
const CALLS_PER_TURN = 100;

/** Datagram i begins at byte `i * MAX_DATAGRAM_BYTES` of `words`. It may be a train of several packets. */
export interface Datagrams {
  words: Int32Array;
  lengths: Int32Array;
  arrivalsMs: Float64Array;
}

export interface DecisionPort {
  port: number;
  /** Datagrams for which the socket had no room; null where the system does not tell. */
  drops(): number | null;
}

type Take = (datagrams: Datagrams, count: number) => void;

async function openNative(port: number, take: Take): Promise<DecisionPort> {
  const socket = await NativeSocket.bind({ host: LOOPBACK, port });
  const words = new Int32Array(new SharedArrayBuffer(MAX_RECEIVED * MAX_DATAGRAM_BYTES));
  const datagrams = { words, lengths: socket.lengths, arrivalsMs: socket.arrivalsMs };
  // On loopback the kernel would cut trains up in the engine's own loop, which a network card spares a real one.
  socket.acceptTrains();
  socket.receiveInto(new Uint8Array(words.buffer));
  socket.onReadable(() => {
    for (let call = 0; call < CALLS_PER_TURN; call++) {
      const count = socket.receive(0, MAX_DATAGRAM_BYTES, MAX_DATAGRAM_BYTES, MAX_RECEIVED);
      if (count === 0) return;
      take(datagrams, count);
      if (count < MAX_RECEIVED) sleepMs(COLLECT_MS);
    }
  });
  return socket;
}

async function openPortable(port: number, take: Take): Promise<DecisionPort> {
  const memory = new Uint8Array(MAX_DATAGRAM_BYTES);
  const one = { words: new Int32Array(memory.buffer), lengths: new Int32Array(1), arrivalsMs: new Float64Array(1) };
  const socket = createSocket('udp4', (bytes) => {
    one.arrivalsMs[0] = nowMs();
    one.lengths[0] = bytes.length;
    memory.set(bytes);
    take(one, 1);
  });
  await once(socket.bind(port, LOOPBACK), 'listening');
  socket.setRecvBufferSize(2 ** 22);
  return { port: socket.address().port, drops: () => null };
}

/** Listens on loopback for as long as the thread lives. */
export const openDecisionPort = (port: number, take: Take): Promise<DecisionPort> =>
  hasNativeSockets() ? openNative(port, take) : openPortable(port, take);
