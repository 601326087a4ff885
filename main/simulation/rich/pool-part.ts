import { type BeamEvent, beamEvents, type BeamOptions } from './beam-events.js';

/** Events in shared memory, so that every thread reads the same ones. */
export interface PoolPart {
  /** Of each event in `channels`, and the end of the last. */
  starts: Uint32Array;
  channels: Uint16Array;
  level0: Uint16Array;
}

/** Each part has a seed of its own, so that a pool does not depend on the number of threads that made it. */
export function generatePart(options: BeamOptions, part: number, count: number): PoolPart {
  const events = beamEvents({ ...options, seed: options.seed + part * 2 ** 32 }, count);
  const starts = new Uint32Array(new SharedArrayBuffer(4 * (count + 1)));
  events.forEach((event, index) => (starts[index + 1] = starts[index] + event.channels.length));
  const channels = new Uint16Array(new SharedArrayBuffer(2 * starts[count]));
  const level0 = new Uint16Array(new SharedArrayBuffer(2 * count));
  events.forEach((event, index) => {
    channels.set(event.channels, starts[index]);
    level0[index] = event.level0;
  });
  return { starts, channels, level0 };
}

export function* eventsOf(parts: readonly PoolPart[]): Generator<BeamEvent> {
  for (const { starts, channels, level0 } of parts) {
    for (let event = 0; event < level0.length; event++) {
      const own: number[] = [];
      for (let hit = starts[event]; hit < starts[event + 1]; hit++) own.push(channels[hit]);
      yield { channels: own, level0: level0[event] };
    }
  }
}
