import { withoutTable } from '../../../../common/geometry/plane-constants.js';
import { readoutOf } from '../readout.js';
import type { PlaneSetup, Setup } from '../../../../common/setup/setup.js';

// Measurements under two setups can be compared if these texts are equal. An operator's own change is no fault, but an
// unrelated one must not hide a fault either.

const placeOf = ({ geometry, alignedShiftMm, alignedTurnDeg }: PlaneSetup): unknown => [
  { ...withoutTable(geometry), maskedPixels: undefined, roi: undefined },
  alignedShiftMm,
  alignedTurnDeg,
];

function trackingOf({ name, simulation, pipeline, scatterers, planes }: Setup): unknown {
  const tracking = planes.filter(({ geometry }) => !geometry.isDut);
  return [name, simulation !== undefined, pipeline, scatterers, tracking.map(placeOf)];
}

/** What the residuals depend on: geometry, alignment and fit. */
export const residualSettings = (setup: Setup): string =>
  JSON.stringify([trackingOf(setup), setup.planes.map(placeOf)]);

/** How one sensor is set and supplied. Any key of an EUDAQ producer may be a threshold. */
export function sensorSettings(setup: Setup, plane: PlaneSetup): string {
  const voltages = setup.devices.flatMap(({ settings }) => {
    const { planes } = settings;
    const isSupplied = Array.isArray(planes) && (planes.length === 0 || planes.includes(plane.geometry.name));
    return isSupplied ? Object.entries(settings).filter(([key]) => /^voltage\d?V$/.test(key)) : [];
  });
  const own = { ...plane, geometry: withoutTable(plane.geometry), maxBiasV: undefined, maxLeakageA: undefined };
  return JSON.stringify([own, voltages, readoutOf(setup).sensorSettings]);
}

/** What one plane's efficiency depends on: the sensor, and the cuts and geometry of the tracks that probe it. */
export const efficiencySettings = (setup: Setup, plane: PlaneSetup): string =>
  JSON.stringify([trackingOf(setup), sensorSettings(setup, plane)]);
