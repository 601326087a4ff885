import { InputError } from '../../../common/text/errors.js';
import { NO_VALUE } from '../../../common/text/format.js';
import { attempt } from '../../../common/parameters/number-list.js';
import type { Scan } from '../../../common/procedures/scans.js';
import { diffSetups } from '../../setup/parameters.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';
import { otherDetector } from '../procedures/same-detector.js';
import { changesBy, undo } from '../procedures/undo.js';
import type { FullSection } from './fit-to-page.js';

/** The settings that an abort would put back. */
function heldSettings({ id, restoresTo }: Scan, store: SetupStore): string[] {
  const changes = restoresTo === null ? [] : changesBy(store, `scan ${id}`, restoresTo);
  const setup = store.latest()?.setup;
  if (!setup || changes.length === 0 || otherDetector(changes[0].after, setup)) return [];
  const restored = attempt(() => undo(setup, changes).setup);
  // A later change may have made the earlier values invalid. The scan's own still stand then.
  const [now, before] = restored instanceof InputError ? [changes[0].after, changes[0].before] : [setup, restored];
  return diffSetups(now, before).map(({ path, from, to }) => `${path} at ${from} (was ${to})`);
}

/** Scans that have not ended. The next shift would otherwise take a scan point for the working point. */
export function scanSection(scans: Scan[], store: SetupStore): FullSection {
  const rows = scans.map((scan) => [
    String(scan.id),
    scan.title,
    scan.status,
    `${scan.points.filter(({ status }) => status === 'done').length} of ${scan.points.length}`,
    heldSettings(scan, store).join(', ') || NO_VALUE,
  ]);
  return {
    title: `Scans that are open now: ${scans.length}`,
    columns: ['Scan', 'Title', 'Status', 'Points done', 'Settings that it holds'],
    rows,
    seeAlso: 'Scans',
  };
}
