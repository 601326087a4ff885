import { RunInput } from '../../analysis/run-input.js';
import { runPass } from '../../analysis/runner.js';
import { planeImage } from '../../devices/mupix/plane-image.js';
import { MupixEncoder } from '../../formats/mupix/encoder.js';
import { HEADER, SCINTILLATOR_HIT_WORD } from '../../formats/mupix/packet.js';
import { readPackets } from '../../formats/raw/read-run.js';
import { loadSetup } from '../../setup/load-setup.js';
import { Detector } from '../../simulation/mupix/detector.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';

export const SETUP = loadSetup('mupix-desy');
export const SOURCES = [...SETUP.planes.map(({ geometry }) => geometry.name), 'scintillators'];
export const LINK = {
  device: 'readout',
  format: 'mupix',
  transport: { datagrams: 'main/formats/mupix/link-format.js' },
  host: '127.0.0.1',
  port: 0,
  sources: SOURCES,
};

export const PERIOD_NS = 4e6;

/**
 * What the board would send. By default that is about 20 particles a period, and one packet from each source in turn.
 * `isSeen(plane, period)` decides whether a hit is read out.
 */
export function beamPackets(
  run,
  periods,
  firstSequence = 0,
  { beamRateHz = 5000, isSeen = () => true, periodNs = PERIOD_NS, setup = SETUP } = {},
) {
  const packets = [];
  let period = 1;
  const chips = SETUP.planes.map(({ chip }) => SETUP.chips[chip]);
  const detector = new Detector(
    { ...setup, simulation: { ...setup.simulation, beamRateHz } },
    (plane) => chips[plane].bias.workingV,
  );
  const encoders = [...chips.map(({ hitWord }) => hitWord), SCINTILLATOR_HIT_WORD].map(
    (layout, source) =>
      new MupixEncoder(source, layout, { run, startClockNs: 0n, firstSequence }, (bytes) =>
        packets.push(Buffer.from(bytes)),
      ),
  );
  detector.chips.forEach((chip, plane) => {
    const { threshold, baseline, injection, dacs, pixelWords } = planeImage(SETUP.planes[plane], chips[plane]);
    Object.assign(chip.registers, { threshold, baseline, injection });
    chip.registers.dacs.set(dacs);
    new Uint32Array(chip.registers.pixels.buffer).set(pixelWords);
    chip.sink = { add: (...hit) => isSeen(plane, period) && encoders[plane].add(...hit) };
  });
  detector.scintillators.windowNs = 10;
  detector.scintillators.sink = encoders.at(-1);
  for (; period <= periods; period++) {
    detector.passUntil(period * periodNs);
    for (const encoder of encoders) {
      encoder.advance(period * periodNs - 1000);
      encoder.flush();
    }
  }
  return packets;
}

/** The same, each packet arriving at the end of the period whose end it promises. */
export function timedBeamPackets(periods, options) {
  return beamPackets(1, periods, 0, options).map((bytes) => {
    const period = Math.ceil(Number(bytes.readBigUInt64LE(HEADER.watermark)) / PERIOD_NS);
    return {
      bytes: new Uint8Array(bytes),
      source: bytes[HEADER.source],
      period,
      arrivalMs: (period * PERIOD_NS) / 1e6,
    };
  });
}

export const storedPackets = (path) => Array.from(readPackets(path), ({ bytes }) => Buffer.from(bytes));

/** On the CPU, in batches of another size than any run's. */
export async function replay(rawPath, overrides = {}) {
  const input = new RunInput({ kind: 'run', rawPath, ...overrides });
  const pass = await input.createPass({});
  const options = { backend: await openBackend('cpu'), settings: { batchEvents: 77 } };
  const { histograms, detectorTimeS } = await runPass(pass, options);
  return { histograms, summary: pass.last.summarise(histograms, detectorTimeS), notes: input.notes };
}

/** The ids of those that differ in any bin. */
export function unlikeHistograms(ours, theirs) {
  const bytesOf = ({ bins }) => Buffer.from(bins.buffer, bins.byteOffset, bins.byteLength);
  return ours.specs.map(({ id }) => id).filter((id) => !bytesOf(ours.get(id)).equals(bytesOf(theirs.get(id))));
}
