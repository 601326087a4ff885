import { MAX_VELO_HITS } from '../../../../common/velo/velo.js';
import { headerBytes, PACKET_WORD, PIXEL_PACKET, XY_STEP_MM, Z_STEP_MM } from '../../../formats/velo/packet.js';
import { LAYERS } from './cuts.js';

/** Azimuths are 16-bit, so that differences wrap by themselves. */
export const STEPS_PER_RAD = 32_768 / Math.PI;

/** The arctangent from 0 to 1, in steps: good to 1 mrad, and the same on every GPU. */
export const AZIMUTH = { linear: 10_382, cubic: -3011, quintic: 821 };
/** In `links`: the hit is on no finished track. */
export const FREE = -1;

export function azimuthOf(x: number, y: number): number {
  const [sizeX, sizeY] = [Math.abs(x), Math.abs(y)];
  const t = Math.min(sizeX, sizeY) / Math.max(sizeX, sizeY, 1e-9);
  let angle = t * (AZIMUTH.linear + t * t * (AZIMUTH.cubic + t * t * AZIMUTH.quintic));
  if (sizeY > sizeX) angle = 16_384 - angle;
  if (x < 0) angle = 32_768 - angle;
  return (32_768 + (y < 0 ? -angle : angle)) & 0xffff;
}

/** An event's free hits by layer (a pair of modules), and within a layer by azimuth. */
export class Layers {
  readonly starts = new Int32Array(LAYERS + 1);
  readonly middleZ = new Float64Array(LAYERS);
  /** Azimuth << 16 | the hit's index in the packet. */
  readonly keys = new Uint32Array(MAX_VELO_HITS);
  readonly x = new Float64Array(MAX_VELO_HITS);
  readonly y = new Float64Array(MAX_VELO_HITS);
  readonly z = new Float64Array(MAX_VELO_HITS);

  /** By a hit's index in the packet: the next hit downstream on its finished track. */
  readonly links = new Int32Array(MAX_VELO_HITS);

  sortFreeHits(packet: Uint16Array): void {
    const { starts, keys, x, y, z } = this;
    const steps = new Int16Array(packet.buffer, packet.byteOffset, packet.length).subarray(
      headerBytes(PIXEL_PACKET) / 2,
    );
    for (let layer = 0, index = 0; layer < LAYERS; layer++) {
      const indexEnd = packet[2 * PACKET_WORD.groupEnds + 2 * layer + 1];
      if (index < indexEnd) this.middleZ[layer] = ((steps[3 * index + 2] + steps[3 * indexEnd - 1]) * Z_STEP_MM) / 2;
      const start = starts[layer];
      let end = start;
      for (; index < indexEnd; index++) {
        if (this.links[index] === FREE) keys[end++] = (azimuthOf(steps[3 * index], steps[3 * index + 1]) << 16) | index;
      }
      starts[layer + 1] = end;
      keys.subarray(start, end).sort();
      for (let hit = start; hit < end; hit++) {
        const at = 3 * (keys[hit] & 0xffff);
        x[hit] = steps[at] * XY_STEP_MM;
        y[hit] = steps[at + 1] * XY_STEP_MM;
        z[hit] = steps[at + 2] * Z_STEP_MM;
      }
    }
  }

  /** The layer's first hit at or after this azimuth; its end if there is none. */
  firstFrom(layer: number, azimuth: number): number {
    let low = this.starts[layer];
    let high = this.starts[layer + 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.keys[middle] >>> 16 < azimuth) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
