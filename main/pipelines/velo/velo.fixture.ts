import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { readEventFile } from '../../formats/velo/json-event.js';
import { encodePixelEvent } from '../../formats/velo/packet.js';
import { simulateVeloEvent, veloSimulationSchema } from '../../simulation/velo/simulation.js';
import { validationOf } from '../../simulation/velo/validation-sums.js';
import { VeloValidator } from '../../simulation/velo/validation.js';
import { sampleData } from '../../test-data.fixture.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { reconstructVelo } from '../../analysis/velo/reconstruct.js';

export const IS_LONG = process.env.BEAMDESK_LONG === '1';
export const BACKENDS = ['cpu', 'gpu'];

/** One device for a whole file, so that its driver can reuse compiled shaders. */
export function reconstructor() {
  const backends = {};
  afterAll(() => Object.values(backends).forEach((backend) => backend.dispose()));
  return async (kind, pipeline, events, batchEvents = 256) => {
    const results = [];
    const histograms = await reconstructVelo({
      pipeline,
      backend: (backends[kind] ??= await openBackend(kind)),
      packets: events.map(({ packet }) => packet),
      batchEvents,
      onResult: (result) => results.push(result),
      onAlarm: ({ what }) => {
        throw new Error(what);
      },
    });
    return { results, histograms, bins: (id) => [...histograms.get(id).bins] };
  };
}

export function publicEvents(context, set) {
  const folder = sampleData(context, 'velo', set);
  return readdirSync(folder).map((name, id) => {
    const { event, truth } = readEventFile(join(folder, name), id);
    return { name, packet: encodePixelEvent(event), truth };
  });
}

export function simulated(count, settings) {
  const simulation = veloSimulationSchema.parse(settings);
  return Array.from({ length: count }, (_, id) => simulateVeloEvent(simulation, id));
}

/** In per cent. */
export function quality(results, events) {
  const validator = new VeloValidator();
  results.forEach((result, event) => validator.add(result, events[event].truth));
  const { categories, ghosts, tracks, vertices } = validationOf(validator.histograms);
  const [velo, long] = categories;
  return {
    velo: (100 * velo.found) / velo.particles,
    long: (100 * long.found) / long.particles,
    ghosts: (100 * ghosts) / tracks,
    clones: (100 * velo.clones) / velo.found,
    vertices,
    histograms: validator.histograms,
  };
}

/** Perfect lines through the even modules, which stand 25 mm apart from z = 0. */
export function pixelLines(lines, modules = [20, 22, 24, 26, 28]) {
  const hits = modules.flatMap((module) =>
    lines.map(({ from: [x, y, z], slopes }) => {
      const atZ = 12.5 * module;
      return [x + slopes[0] * (atZ - z), y + slopes[1] * (atZ - z), atZ];
    }),
  );
  const moduleEnds = Array.from(
    { length: 52 },
    (_, module) => lines.length * modules.filter((own) => own <= module).length,
  );
  const [xMm, yMm, zMm] = [0, 1, 2].map((axis) => hits.map((hit) => hit[axis]));
  return { packet: encodePixelEvent({ id: 7, moduleEnds, xMm, yMm, zMm }) };
}

/** Tracks evenly around the beam. */
export const star = (count, from, slope, phase = 0) =>
  Array.from({ length: count }, (_, line) => {
    const azimuth = phase + (2 * Math.PI * line) / count;
    return { from, slopes: [slope * Math.cos(azimuth), slope * Math.sin(azimuth)] };
  });
