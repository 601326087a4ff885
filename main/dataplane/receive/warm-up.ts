import type { LinkFormat } from '../../formats/link-format.js';
import { LinkRings, READER, SHARED } from '../rings/link-rings.js';
import { MergingReader } from '../rings/merging-reader.js';
import { openDatagramSender } from '../sockets/datagram-sender.js';
import { LinkIntake } from './link-intake.js';
import { NativeLinkSocket, readRounds } from './link-socket.js';

const LOOPBACK = '127.0.0.1';
const RING_BYTES = 2 ** 23;
/** Code that has seen only one socket is compiled for just that one, and thrown away when it meets the next. */
const SOCKETS = 2;
/** Enough for the compiler to optimise every step of a packet's way. */
const BURSTS = 4096;
/** The readers stall until then, so that the rings grow and overflow, as they may in a run. */
const FIRST_READ_BURST = 3072;
/** Longer than its place, and afterwards the sample is short for its own. */
const LONG_DATAGRAM = { bytes: 24_000, burst: 512 };

/**
 * Sends a packet to sockets and rings of its own many times, so that a run's packets find compiled code. Keep what it
 * returns until the run has begun: code is thrown away with the last object of a kind that it was compiled for.
 */
export async function warmUpReceiving(sample: Uint8Array, format: LinkFormat, isRecorded: boolean): Promise<object> {
  for (let socket = 1; socket < SOCKETS; socket++) await receiveBursts(sample, format, isRecorded);
  return receiveBursts(sample, format, isRecorded);
}

async function receiveBursts(sample: Uint8Array, format: LinkFormat, isRecorded: boolean): Promise<object> {
  const rings = LinkRings.allocate(1, { analysisBytes: RING_BYTES, recordingBytes: RING_BYTES });
  const readers = [READER.analysis, READER.recording].map((reader) => new MergingReader(rings, reader));
  const intake = new LinkIntake({ sources: [''], isUncounted: true }, 0, 0, format);
  intake.begin(0, rings, isRecorded);
  const socket = await NativeLinkSocket.bind({ host: LOOPBACK, port: 0 }, intake);
  const sender = await openDatagramSender({ host: LOOPBACK, port: socket.port });
  const sockets = [socket];
  for (let burst = 0; burst < BURSTS; burst++) {
    for (let packet = 0; packet <= burst % 2; packet++) sender.send(sample, sample.length);
    if (burst === LONG_DATAGRAM.burst) sender.send(new Uint8Array(LONG_DATAGRAM.bytes), LONG_DATAGRAM.bytes);
    sender.flush();
    // Every other packet has to wake the reconstruction.
    Atomics.store(rings.integers, SHARED.isAsleep, burst % 2);
    readRounds(sockets, 24);
    if (burst >= FIRST_READ_BURST) for (const reader of readers) while (reader.read());
  }
  const { writer } = intake;
  intake.end();
  readRounds(sockets, 1);
  await sender.close();
  socket.close();
  return { intake, writer };
}
