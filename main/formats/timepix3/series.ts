import { basename, dirname, resolve } from 'node:path';

/** A readout goes on in a new file, with the same name up to a date and a serial number. */
export interface Series {
  /** The same for all its files. */
  key: string;
  serial: number;
}

/** Such as `W0013_D04-150922-101500-3.dat`. */
export const SPIDR_ENDING = /(?:-\d+)*?(?:-(\d+))?\.\w+$/;
/** Such as `raw_000003.tpx3`. */
export const SERVAL_ENDING = /(?:_(\d{6}))?\.\w+$/;

export function seriesOf(path: string, ending: RegExp): Series {
  const name = basename(path);
  const match = ending.exec(name);
  return { key: resolve(dirname(path), name.slice(0, match?.index)), serial: Number(match?.[1] ?? 0) };
}

/** The files of each device, in the order of their serial numbers. */
export function inSeries(paths: string[], ending: RegExp, deviceOf: (path: string) => string): string[][] {
  const devices = new Map<string, string[]>();
  for (const path of paths) {
    const device = deviceOf(path);
    devices.set(device, [...(devices.get(device) ?? []), path]);
  }
  const serialOf = (path: string): number => seriesOf(path, ending).serial;
  return [...devices.values()].map((files) => files.toSorted((a, b) => serialOf(a) - serialOf(b)));
}
