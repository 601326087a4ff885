import { useLocalStorage } from '@mantine/hooks';
import type { BackendChoice } from '../../common/trigger/trigger.js';

/** The part of Open files that is the same for every pipeline. */
export interface FileChoice {
  /** One path a line. */
  hitPaths: string;
  align: boolean;
  backend: BackendChoice;
}

const BLANK: FileChoice = { hitPaths: '', align: true, backend: 'auto' };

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
