import type { Aligner } from '../alignment/aligner.js';
import type { Editing } from './editing.js';
import type { Scans } from '../scans/scans.js';
import type { StorageWatch } from '../storage-watch.js';
import type { Tunings } from '../tuning/tunings.js';
import type { LiveView } from './live-view.js';
import type { Operation } from './operation.js';
import type { RunRecords } from './run-records.js';
import type { SetupVersions } from './setup-versions.js';
import type { ShiftLog } from './shift-log.js';

/** All that the API may ask of run control, by purpose. `Daq` makes them, and keeps the parts behind them to itself. */
export interface Services {
  operation: Operation;
  live: LiveView;
  setups: SetupVersions;
  runs: RunRecords;
  shift: ShiftLog;
  editing: Editing;
  alignment: Pick<Aligner, 'status' | 'start' | 'cancel' | 'accept' | 'undo'>;
  scans: Omit<Scans, 'progress' | 'alarmConditions' | 'close'>;
  tunings: Omit<Tunings, 'progress' | 'close'>;
  storage: Pick<StorageWatch, 'problem' | 'look' | 'refuseUnlessWritable'>;
}
