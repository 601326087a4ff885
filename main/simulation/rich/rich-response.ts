import type { RichSettings } from '../../../common/rich/rich.js';
import { type ChannelMap, PMT_PITCH_MM, ROW_PITCH_MM } from '../../../common/rich/rich-lattice.js';
import type { Random } from '../random.js';
import { APPARATUS, type Flight } from './apparatus.js';

/** Lattice sites are numbered in half pitches along x and rows along y, up to this far from the flange's centre. */
const REACH = 64;
const siteOf = (flange: number, column: number, row: number): number =>
  (flange * 2 * REACH + row + REACH) * 2 * REACH + column + REACH;

/** Cherenkov light, from the track to the channels that fire. */
export class RichResponse {
  /** The refractive index. */
  readonly index: number;
  private readonly channelAt = new Int16Array(2 * (2 * REACH) ** 2).fill(-1);
  /** Column plus row is even at every PMT, or odd at every PMT. */
  private readonly parity = [0, 0];

  constructor(
    private readonly settings: RichSettings,
    channelMap: ChannelMap,
  ) {
    this.index = Math.hypot(1, settings.fullRadiusMm / settings.focalLengthMm);
    for (const { channel, flange, xMm, yMm } of channelMap) {
      const [column, row] = [Math.round((2 * xMm) / PMT_PITCH_MM), Math.round(yMm / ROW_PITCH_MM)];
      if (Math.abs(column) < REACH && Math.abs(row) < REACH) this.channelAt[siteOf(flange, column, row)] = channel;
      this.parity[flange] = (column + row) & 1;
    }
  }

  thresholdGeV(massGeV: number): number {
    return massGeV / Math.sqrt(this.index ** 2 - 1);
  }

  /** 0 below threshold. */
  radiusMm(massGeV: number, momentumGeV: number): number {
    const secantSquared = this.index ** 2 / (1 + (massGeV / momentumGeV) ** 2);
    return this.settings.focalLengthMm * Math.sqrt(Math.max(0, secantSquared - 1));
  }

  /** The distinct channels that a track fires. */
  channels(flight: Flight, radiusMm: number, random: Random): number[] {
    const { focalLengthMm, fullRadiusMm, juraOffsetMm, saleveOffsetMm } = this.settings;
    const { radiatorFromMm, mirrorMm, pipeRadiusMm, mirrorRadiusMm, photonSigmaMm } = APPARATUS;
    const angle = radiusMm / focalLengthMm;
    const channels: number[] = [];
    for (let left = random.poisson(APPARATUS.photoelectrons * (radiusMm / fullRadiusMm) ** 2); left > 0; left--) {
      const zMm = radiatorFromMm + (mirrorMm - radiatorFromMm) * random.uniform();
      if (flight.xAt(zMm) ** 2 + flight.yAt(zMm) ** 2 < pipeRadiusMm ** 2) continue;
      const azimuth = 2 * Math.PI * random.uniform();
      const [turnX, turnY] = [angle * Math.cos(azimuth), angle * Math.sin(azimuth)];
      const mirrorX = flight.xAt(mirrorMm) + turnX * (mirrorMm - zMm);
      const squared = mirrorX ** 2 + (flight.yAt(mirrorMm) + turnY * (mirrorMm - zMm)) ** 2;
      if (squared < pipeRadiusMm ** 2 || squared > mirrorRadiusMm ** 2) continue;
      const offsetMm = mirrorX > 0 ? juraOffsetMm : saleveOffsetMm;
      const channel = this.nearestChannel(
        mirrorX > 0 ? 0 : 1,
        focalLengthMm * (flight.slopeX + turnX) + offsetMm[0] + photonSigmaMm * random.gaussian(),
        focalLengthMm * (flight.slopeY + turnY) + offsetMm[1] + photonSigmaMm * random.gaussian(),
      );
      if (channel >= 0 && !channels.includes(channel)) channels.push(channel);
    }
    return channels;
  }

  /** -1 off the flange. */
  private nearestChannel(flange: number, xMm: number, yMm: number): number {
    let [channel, nearest] = [-1, Infinity];
    const below = Math.floor(yMm / ROW_PITCH_MM);
    for (let row = below; row <= below + 1; row++) {
      const shift = (row + this.parity[flange]) & 1;
      const column = 2 * Math.round(xMm / PMT_PITCH_MM - shift / 2) + shift;
      const squared = (xMm - (column * PMT_PITCH_MM) / 2) ** 2 + (yMm - row * ROW_PITCH_MM) ** 2;
      if (squared >= nearest) continue;
      nearest = squared;
      channel = Math.abs(column) < REACH && Math.abs(row) < REACH ? this.channelAt[siteOf(flange, column, row)] : -1;
    }
    return channel;
  }
}
