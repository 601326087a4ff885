import type { Setup } from '../../../common/setup/setup.js';
import { planeImage } from '../../devices/mupix/plane-image.js';
import { COINCIDENCE_COLUMN } from '../../formats/mupix/packet.js';
import { Detector } from './detector.js';

export interface TimedHit {
  pixel: number;
  timeNs: number;
  totNs: number;
}

export interface Exposure {
  detector: Detector;
  dut: Detector['chips'][number];
  hits: TimedHit[];
  coincidencesNs: number[];
}

export const dutIndex = (setup: Setup): number => setup.planes.findIndex(({ geometry }) => geometry.isDut);

/** A detector outside real time, whose device under test holds the codes that the driver would write. */
export function detectorOf(setup: Setup, biasV?: number): Exposure {
  const plane = setup.planes[dutIndex(setup)];
  const chip = setup.chips[plane.chip];
  const detector = new Detector(setup, () => biasV ?? chip.bias.workingV);
  const dut = detector.chips[dutIndex(setup)];
  const { threshold, baseline, injection, dacs, pixelWords } = planeImage(plane, chip);
  Object.assign(dut.registers, { threshold, baseline, injection });
  dut.registers.dacs.set(dacs);
  new Uint32Array(dut.registers.pixels.buffer).set(pixelWords);

  const exposure: Exposure = { detector, dut, hits: [], coincidencesNs: [] };
  dut.sink = {
    add: (column, row, timeNs, totNs) => exposure.hits.push({ pixel: row * chip.columns + column, timeNs, totNs }),
  };
  detector.scintillators.windowNs = 10;
  detector.scintillators.sink = {
    add: (column, _, timeNs) => column === COINCIDENCE_COLUMN && exposure.coincidencesNs.push(timeNs),
  };
  return exposure;
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function sigma(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** What a physicist would quote after `seconds` of beam. */
export function measure(setup: Setup, biasV?: number, seconds = 3) {
  const { detector, dut, hits, coincidencesNs } = detectorOf(setup, biasV);
  detector.passUntil(seconds * 1e9);
  const { binNs } = dut.chip.hitWord.time;
  let next = 0;
  const delaysNs = hits.flatMap(({ timeNs }) => {
    while (coincidencesNs[next] < timeNs - 150) next++;
    const delayNs = (Math.floor(timeNs / binNs) + 0.5) * binNs - coincidencesNs[next];
    return delayNs > -60 ? [delayNs] : [];
  });
  const { crossed, detected, noiseHits } = dut.tally;
  return {
    efficiency: detected / crossed,
    noisePerPixelHz: noiseHits / seconds / dut.matrix.isLive.length,
    clusterSize: (hits.length - noiseHits) / detected,
    delayNs: mean(delaysNs),
    resolutionNs: sigma(delaysNs),
    totNs: mean(hits.map(({ totNs }) => totNs)),
  };
}
