import { createRequire } from 'node:module';
import type * as KoffiModule from 'koffi';

export type Koffi = typeof KoffiModule;

let loaded: Koffi | null | undefined;

/** The optional package that calls C libraries, or undefined where it is not installed. */
export function loadKoffi(): Koffi | undefined {
  try {
    if (loaded === undefined) loaded = createRequire(import.meta.url)('koffi') as Koffi;
  } catch {
    loaded = null;
  }
  return loaded ?? undefined;
}
