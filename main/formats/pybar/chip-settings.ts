import { InputError } from '../../../common/text/errors.js';
import { withTable } from '../fei4/raw-table.js';

const FULL_WINDOW = 16;
/** A table of settings has about a hundred. */
const MAX_ROWS = 1000;

export interface ChipSettings {
  isFei4b: boolean;
  /** How many bunch crossings a trigger reads out. */
  window: number;
}

/** A value in one of the tables of names and values under `/configuration`. */
async function settingOf(path: string, tableName: string, name: string): Promise<string | undefined> {
  try {
    return await withTable(path, [`configuration/${tableName}`], (table) => {
      const count = Math.min(MAX_ROWS, table.rowCount);
      const bytes = Buffer.from(table.readRows(0, count).buffer);
      const textOf = (row: number, fieldName: string): string => {
        const { offset = 0, sizeBytes = 0 } = table.fields.find((field) => field.name === fieldName) ?? {};
        const start = row * table.recordBytes + offset;
        return bytes.toString('latin1', start, start + sizeBytes).split('\0', 1)[0];
      };
      const row = [...Array(count).keys()].find((each) => textOf(each, 'name') === name);
      return row === undefined ? undefined : textOf(row, 'value');
    });
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Older files have no settings. A note then says what is assumed. */
export async function chipSettingsOf(path: string, notes: string[]): Promise<ChipSettings> {
  const flavor = await settingOf(path, 'miscellaneous', 'Flavor');
  if (flavor === undefined) {
    notes.push(`${path} has no settings, so an FE-I4A with ${FULL_WINDOW} bunch crossings a trigger is assumed.`);
    return { isFei4b: false, window: FULL_WINDOW };
  }
  const count =
    (await settingOf(path, 'run_conf', 'trig_count')) ?? (await settingOf(path, 'global_register', 'Trig_Count'));
  // The register holds 0 for the full window.
  return { isFei4b: flavor !== 'fei4a', window: Number(count) || FULL_WINDOW };
}
