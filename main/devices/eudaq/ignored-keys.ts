import { parseConfiguration } from '../../formats/eudaq/configuration.js';

/** The keys of `[RunControl]` that Beamdesk follows. */
export const ORDER_KEYS = {
  lastStart: 'EUDAQ_CTRL_PRODUCER_LAST_START',
  firstStop: 'EUDAQ_CTRL_PRODUCER_FIRST_STOP',
};

/** Each experiment's run control has names of its own for these, such as EX0_STOP_RUN_AFTER_N_SECONDS. */
const REMEDIES: [key: RegExp, remedy: string][] = [
  [/size/i, 'To end a run at a size, set max_size in [run]'],
  [/event/i, 'To end a run after so many events, set max_events in [run]'],
  [/second|duration/i, 'To end a run after a time, set max_duration in [run]'],
  [/next.*conf|^configs$/i, 'To take runs with one setting after another, use a scan'],
];

/** Notes on the other keys of `[RunControl]` in an `.ini` or `.conf` file. A run that they used to end would go on. */
export function notesOnIgnoredKeys(path: string, text: string): string[] {
  const keys = [...(parseConfiguration(text).get('RunControl')?.keys() ?? [])];
  const byRemedy = new Map<string, string[]>();
  for (const key of keys.filter((written) => !Object.values(ORDER_KEYS).includes(written))) {
    const remedy = REMEDIES.find(([pattern]) => pattern.test(key))?.[1] ?? '';
    byRemedy.set(remedy, [...(byRemedy.get(remedy) ?? []), key]);
  }
  return [...byRemedy].map(([remedy, names]) => {
    const verb = names.length === 1 ? 'is ignored and has' : 'are ignored and have';
    return `${path}: ${names.join(', ')} in [RunControl] ${verb} no effect here.${remedy && ` ${remedy}.`}`;
  });
}
