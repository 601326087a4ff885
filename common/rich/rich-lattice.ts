import type { RichSettings } from './rich.js';

/** A channel is board * 512 + TDC * 32 + input. Boards 0 and 1 read the Jura flange, 2 and 3 the Salève flange. */
export const BOARDS = 4;
export const BOARD_CHANNELS = 512;
export const CHANNELS = BOARDS * BOARD_CHANNELS;
const FLANGE_PMTS = 976;
export const PMT_PITCH_MM = 18;
export const ROW_PITCH_MM = (PMT_PITCH_MM * Math.sqrt(3)) / 2;

export interface Pmt {
  channel: number;
  /** 0 is Jura, 1 is Salève. */
  flange: 0 | 1;
  /** On the flange, before the mirror offset. */
  xMm: number;
  yMm: number;
}
export type ChannelMap = readonly Pmt[];

type Offsets = Pick<RichSettings, 'juraOffsetMm' | 'saleveOffsetMm'>;

/** Two round flanges of 976 PMTs on NA62's lattice, a board to each half. The cabling is not the experiment's. */
export function builtInChannelMap(): ChannelMap {
  const upperHalf: { xMm: number; yMm: number }[] = [];
  for (let row = 0; row < 24; row++) {
    for (let column = -24; column < 24; column++) {
      const xMm = PMT_PITCH_MM * (column + (row % 2 === 0 ? 0.5 : 0));
      if (row > 0 || xMm > 0) upperHalf.push({ xMm, yMm: ROW_PITCH_MM * row });
    }
  }
  const radius = ({ xMm, yMm }: { xMm: number; yMm: number }): number => Math.round(xMm * xMm + yMm * yMm);
  const half = upperHalf
    .sort((a, b) => radius(a) - radius(b))
    .slice(0, FLANGE_PMTS / 2)
    .sort((a, b) => a.yMm - b.yMm || a.xMm - b.xMm);
  return Array.from({ length: BOARDS }, (_, board) =>
    half.map(({ xMm, yMm }, input): Pmt => ({
      channel: board * BOARD_CHANNELS + input,
      flange: board < 2 ? 0 : 1,
      xMm: board % 2 === 0 ? xMm : 0 - xMm,
      yMm: board % 2 === 0 ? yMm : 0 - yMm,
    })),
  ).flat();
}

/** x and y of each channel with its mirror offset removed, so that rings are circles; NaN where no PMT is. */
export function focalPlanePositions(map: ChannelMap, offsets: Offsets): Float32Array {
  const positionsMm = new Float32Array(2 * CHANNELS).fill(NaN);
  for (const { channel, flange, xMm, yMm } of map) {
    const [offsetX, offsetY] = flange === 0 ? offsets.juraOffsetMm : offsets.saleveOffsetMm;
    positionsMm.set([xMm - offsetX, yMm - offsetY], 2 * channel);
  }
  return positionsMm;
}
