import type { RunEvent } from './acquisition.js';
import type { RunFlag } from './runs.js';

/** The run table shows these words, and its search finds them. */
export const FLAG_LABELS: Record<RunFlag, string> = {
  'settings-changed': 'settings changed',
  'link-gap': 'link gap',
  'supply-trip': 'supply trip',
  'alignment-changed': 'alignment changed',
  rebuilt: 'rebuilt',
  'raw-missing': 'raw file missing',
  sampled: 'sampled',
};

/** Follows the setup's name. */
export const SIMULATED_LABEL = '(simulated)';

/** A campaign may hold flags of a later version. */
export function flagsText(flags: readonly RunFlag[]): string {
  return flags.map((flag) => FLAG_LABELS[flag] ?? flag.replaceAll('-', ' ')).join(', ');
}

export function describeRunEvent(event: RunEvent): string {
  if (event.kind === 'setting') return `${event.by} changed ${event.path} from ${event.from} to ${event.to}`;
  if (event.kind === 'alignment') return `Alignment ${event.version} came into use`;
  if (event.kind === 'supply-trip') return `${event.device} tripped`;
  return `The link to ${event.device} was ${event.kind === 'link-lost' ? 'lost' : 'restored'}`;
}
