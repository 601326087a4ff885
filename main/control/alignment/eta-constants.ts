import type { Geometry, Plane } from '../../../common/geometry/geometry.js';
import { etaObstacle, withEta } from '../../../common/geometry/plane-constants.js';
import type { Setup } from '../../../common/setup/setup.js';
import { Refusal } from '../refusal.js';

/** With the η curves that the same plane had at another time, if they still hold; else with none. */
export const withEtaOf = (plane: Plane, then: Plane): Plane =>
  withEta(plane, etaObstacle(then, plane) ? undefined : then.eta);

/** For a version that has learnt nothing but η, and so is of no use if its curves no longer hold. */
export function withLearntEta(present: Geometry, learnt: Geometry): Geometry {
  const planes = present.planes.map((plane) => {
    const then = learnt.planes.find(({ name }) => name === plane.name);
    const obstacle = then?.eta && etaObstacle(then, plane);
    if (!obstacle) return then ? withEta(plane, then.eta) : plane;
    throw new Refusal('wrong-state', `This η no longer holds for ${plane.name}, since ${obstacle}. Learn it anew.`);
  });
  return { ...present, planes };
}

/** A change by hand leaves the curves in the setup, which is the user's to edit. */
export function etaWarnings(before: Setup, after: Setup): string[] {
  return after.planes.flatMap(({ geometry: now, thresholdV }) => {
    const then = before.planes.find(({ geometry }) => geometry.name === now.name);
    if (!now.eta || !then || JSON.stringify(now.eta) !== JSON.stringify(then.geometry.eta)) return [];
    const obstacle = etaObstacle(then.geometry, now) ?? (thresholdV !== then.thresholdV && 'its threshold has changed');
    const remedy = `Learn it anew, or remove ${now.name}.eta_x and ${now.name}.eta_y.`;
    return obstacle ? `The η correction of ${now.name} may no longer hold, since ${obstacle}. ${remedy}` : [];
  });
}
