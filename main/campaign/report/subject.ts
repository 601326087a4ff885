import type { ParameterInfo } from '../../../common/parameters/parameters.js';
import type { SourceAccount } from '../../../common/runs/acquisition.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { StageAccount } from '../../../common/trigger/trigger.js';
import type { Html } from './page.js';

/** What a report needs of a run or an analysis beside its results, and which the two keep in different ways. */
export interface Subject {
  /** Marks that the result's title lacks. */
  marks: string[];
  subtitle: string;
  warnings: string[];
  /** The pipeline's. */
  settings: ParameterInfo[];
  /** That of the run whose data these are. */
  setup: Setup | null;
  sources: SourceAccount[];
  accounts: StageAccount[];
  provenance: Html[];
  /** Notes, changes and alarms. */
  history: Html[];
}
