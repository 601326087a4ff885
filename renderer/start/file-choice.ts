import { useLocalStorage } from '@mantine/hooks';
import type { BackendChoice } from '../../common/trigger/trigger.js';
import type { ConstantsDraft } from '../components/constant-fields.js';

/** How pixel hits are read and joined, as it is typed. */
export interface ReadingDraft {
  triggerOffsets?: string;
  timeOffsets?: string;
  planes?: string;
  buildBy?: '' | 'trigger' | 'time';
  timeTolerance?: string;
  maskDir?: string;
  noMasks?: boolean;
  resync?: boolean;
}

/** The part of Open files that is the same for every pipeline. */
export interface FileChoice {
  /** One path a line. */
  hitPaths: string;
  /** One `--columns` a line. */
  columns: string;
  reading: ReadingDraft;
  constants: ConstantsDraft;
  align: boolean;
  backend: BackendChoice;
}

/** Files are looked at once the typing pauses for this long. */
export const TYPING_PAUSE_MS = 300;

const BLANK: FileChoice = { hitPaths: '', columns: '', reading: {}, constants: {}, align: true, backend: 'auto' };

/** Stored, so that neither an error, another view nor a reload loses what was typed. */
export function useFileChoice(): [choice: FileChoice, edit: (change: Partial<FileChoice>) => void] {
  const [stored, store] = useLocalStorage({
    key: 'beamdesk-replay',
    defaultValue: BLANK,
    getInitialValueInEffect: false,
  });
  const choice = { ...BLANK, ...stored };
  return [choice, (change) => store({ ...choice, ...change })];
}
