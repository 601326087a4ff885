import type { LinkFormat } from '../../formats/link-format.js';
import { LinkRings, READER } from '../rings/link-rings.js';
import { MergingReader } from '../rings/merging-reader.js';
import { openDatagramSender } from '../sockets/datagram-sender.js';
import { LinkIntake } from './link-intake.js';
import { NativeLinkSocket, readRounds } from './link-socket.js';

const LOOPBACK = '127.0.0.1';
const RING_BYTES = 2 ** 20;
/** Enough for the compiler to optimise every step of a packet's way. */
const BURSTS = 8000;

/** Sends a packet to a socket and a ring of its own many times, so that a run's first packets find compiled code. */
export async function warmUpReceiving(sample: Uint8Array, format: LinkFormat, isRecorded: boolean): Promise<void> {
  const rings = LinkRings.allocate(1, { analysisBytes: RING_BYTES, recordingBytes: RING_BYTES });
  const readers = [READER.analysis, READER.recording].map((reader) => new MergingReader(rings, reader));
  const intake = new LinkIntake({ sources: [''], isUncounted: true }, 0, 0, format);
  intake.begin(0, rings, isRecorded);
  const socket = await NativeLinkSocket.bind({ host: LOOPBACK, port: 0 }, intake);
  const sender = await openDatagramSender({ host: LOOPBACK, port: socket.port });
  const sockets = [socket];
  for (let burst = 0; burst < BURSTS; burst++) {
    for (let packet = 0; packet <= burst % 2; packet++) sender.send(sample, sample.length);
    sender.flush();
    readRounds(sockets, 24);
    for (const reader of readers) while (reader.read());
  }
  await sender.close();
  socket.close();
}
