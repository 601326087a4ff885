import { expect, test } from 'vitest';
import { SilenceWatch } from './silence-watch.js';
import { ParticleCount } from '../../watch/particle-count.js';

const SETUP = { planes: [{ geometry: { name: 'dut' } }], alarms: { silentPlaneS: 2 } };

/** Gives a function that passes time at these rates, and tells which alarms were there at every look and at any. */
function watched() {
  const particles = Object.assign(new ParticleCount(), { isByScaler: true });
  const watch = new SilenceWatch(particles);
  let [atMs, hits, tracks, seen] = [0, 0, 0, 0];
  return (seconds, { beamHz = 1000, hitHz = 0, trackHz = 0 }) => {
    const looks = Array.from({ length: 2 * seconds }, () => {
      particles.tallies.push({ fromMs: atMs, toMs: (atMs += 500), particles: beamHz / 2 });
      [hits, tracks, seen] = [hits + hitHz / 2, tracks + trackHz / 2, seen + beamHz / 2];
      const summary = { tracks: Math.floor(tracks), planes: [{ name: 'other', hits: seen }] };
      const now = { atMs, status: { sources: [{ source: 'dut', hits: Math.floor(hits) }], summary } };
      return [...watch.silentPlanes(now, SETUP), ...watch.noTracks(now)].length;
    });
    return [Math.min(...looks), looks.at(-1)];
  };
}

test('stray hits and tracks end neither silence, with beam or without; a small share of the beam ends both', () => {
  const pass = watched();
  const strays = { hitHz: 0.5, trackHz: 0.1 };
  expect(pass(10, {})).toEqual([0, 2]);
  expect(pass(600, strays)).toEqual([2, 2]);
  expect(pass(600, { ...strays, beamHz: 0 })).toEqual([2, 2]);
  expect(pass(10, strays)).toEqual([2, 2]);
  expect(pass(4, { hitHz: 50, trackHz: 20 })).toEqual([0, 0]);
});
