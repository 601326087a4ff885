import type { Scan } from '../../../common/procedures/scans.js';
import { modeOf, type Setup } from '../../../common/setup/setup.js';
import { isAboutSpeed } from '../../../common/procedures/working-point.js';
import { fingerprint } from '../../setup/edit-setup.js';
import { diffSetups } from '../../setup/parameters.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';
import type { Catalogue } from '../catalogue.js';
import { otherDetector } from '../procedures/same-detector.js';
import { variedPaths } from './plan.js';

/** Names, limits, alarms and the way to a device change no measurement. */
const BOOKKEEPING =
  /^(name|description|(run|alarms)\..*|recording\.disk_reserve)$|\.(host|port|data_host|data_port|\w*timeout|ramp_rate|ramp_step|command_gap|compliance\d?|max_bias|max_leakage|max_voltage|overvoltage|warn_\w+|title|log_level)$/;
/** These matter for speed alone. A real beam's rate changes too, unseen. */
const SPEED_ONLY = /^(trigger\.|recording\.|simulation\.beam_rate$)/;

/** The setup that a scan's points are compared with: that of its first point, and before that the one it was added in. */
export function referenceOf(scan: Scan, setups: SetupStore, catalogue: Catalogue): Setup | undefined {
  // Version 0.1 noted neither.
  const firstRun = (): number | undefined => scan.points.find(({ result }) => result)?.result?.run;
  const ofRun = (run: number | undefined): number | undefined => run && catalogue.get(run).setupVersion;
  const version = (scan.referenceVersion ??= ofRun(firstRun()) ?? scan.restoresTo ?? undefined);
  return version === undefined ? undefined : setups.get(version)?.setup;
}

/** Why the scan cannot go on with this setup; null if it can. */
export function whyNotWith(setup: Setup, scan: Scan, reference: Setup | undefined): string | null {
  if (setup.name !== scan.setupName) return `Scan ${scan.id} is for the setup ${scan.setupName}. Open that first.`;
  const ofMode = modeOf(setup) === scan.mode ? null : `it is ${scan.mode}, and the open setup is ${modeOf(setup)}`;
  const difference = ofMode ?? (reference && otherDetector(reference, setup));
  if (!difference) return null;
  return `Scan ${scan.id} is of another detector: ${difference}. Go back to that setup, or start a new scan.`;
}

/** The settings that could change a result and differ from the reference, as `hv.voltage = -60V`; not the varied ones. */
export function changedConditions(setup: Setup, scan: Scan, reference: Setup): string[] {
  const varied = variedPaths(setup, scan.axes);
  return diffSetups(reference, setup)
    .filter(({ path }) => !varied.includes(path) && !BOOKKEEPING.test(path))
    .filter(({ path }) => isAboutSpeed(scan) || !SPEED_ONLY.test(path))
    .map(({ path, to }) => (to.length > 60 ? `${path} changed (${fingerprint(to)})` : `${path} = ${to}`));
}
