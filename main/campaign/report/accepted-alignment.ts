import type { AlignmentReport } from '../../../common/planes/alignment.js';
import { type Setup, standsAs } from '../../../common/setup/setup.js';
import { AcceptanceStore } from '../store/acceptance-store.js';
import type { Connection } from '../store/connection.js';
import { SetupStore } from '../store/setup-store.js';
import { alignmentText } from './conditions.js';

const etaOf = ({ planes }: Setup): string => JSON.stringify(planes.map(({ geometry }) => geometry.eta));

/**
 * The accepted alignment by which a version of a setup has its planes. The text also names any later one of its η curves
 * alone. Undefined for a setup without planes.
 */
export function acceptedAlignment(
  database: Connection,
  setupVersion: number,
): { text: string; report?: AlignmentReport } | undefined {
  const setups = new SetupStore(database);
  const { name, setup } = setups.get(setupVersion)!;
  if (setup.planes.length === 0) return undefined;
  const alignments = setups.alignments(name);
  const ofEta: string[] = [];
  for (const { alignment, setupAfter } of new AcceptanceStore(database).upTo(name, setupVersion)) {
    const { run, report } = alignments.find(({ version }) => version === alignment)!;
    const accepted = setups.get(setupAfter)!.setup;
    const text = `version ${alignment}${run === null ? '' : `, from run ${run}`}: ${alignmentText(report)}`;
    if (!report.onlyEta && standsAs(setup, accepted)) return { text: [text, ...ofEta].join('\n'), report };
    if (report.onlyEta && ofEta.length === 0 && etaOf(setup) === etaOf(accepted)) ofEta.push(text);
  }
  return { text: ['no accepted one is in use: the planes stand as the setup states', ...ofEta].join('\n') };
}
