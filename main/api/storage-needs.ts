/**
 * What a procedure needs of the database.
 * - `nothing`: it works on what the engine holds in memory, and what it changes is written when that is possible.
 * - `reads`: it first waits, briefly, for earlier changes to be written.
 * - `stores`: it is of no use unless it is stored, so it is refused while the database cannot be written.
 */
export type StorageNeed = 'nothing' | 'reads' | 'stores';

/** Routers and procedures. Whatever steers the detector belongs here. */
const NEED_NOTHING = new Set([
  ...['engine', 'control', 'parameters', 'coprocessor', 'files', 'pipelines'],
  ...['plots.clear', 'plots.restore', 'plots.sinceClearing'],
  ...['setups.load', 'setups.get', 'alarms.acknowledge', 'alarms.shelve', 'logbook.sign'],
  ...['scans.add', 'scans.pause', 'scans.resume', 'scans.abort', 'scans.skip', 'scans.retake', 'scans.use'],
  ...[
    'tunings.start',
    'tunings.abort',
    'alignment.cancel',
    'analysis.inspect',
    'analysis.describe',
    'analysis.stop',
    'analysis.watch',
    'runs.reanalysisQueue',
    'runs.clearReanalysisQueue',
  ],
]);

export function storageNeedOf(path: string, type: 'query' | 'mutation' | 'subscription'): StorageNeed {
  if (NEED_NOTHING.has(path) || NEED_NOTHING.has(path.split('.')[0])) return 'nothing';
  return type === 'mutation' ? 'stores' : 'reads';
}
