import { expect, test } from 'vitest';
import { notesOnIgnoredKeys } from './ignored-keys.js';

test.each([
  ['NEVENTS', /NEVENTS in \[RunControl\] is ignored.*max_events in \[run\]/],
  ['EX0_STOP_RUN_AFTER_N_SECONDS', /max_duration/],
  ['RunEventSizeLimit', /max_size/],
  ['ITSRC_NEXT_RUN_CONF_FILE', /use a scan/],
  ['config_log_path', /no effect here\.$/],
])('%s is noted, with what takes its place', (key, note) => {
  const text = `[RunControl]\nEUDAQ_CTRL_PRODUCER_LAST_START = tlu\n${key} = 5\n[Producer.tlu]\nNEVENTS = 1`;
  expect(notesOnIgnoredKeys('beam.conf', text)).toEqual([expect.stringMatching(note)]);
});
