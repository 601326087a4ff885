import type { FileNeed } from '../../../common/review/analysis.js';
import type { RichSettings } from '../../../common/rich/rich.js';
import { openRichFile, recogniseRichFile } from '../../formats/na62/open-rich-file.js';
import type { PipelineAnalysis } from '../analysis-input.js';
import { onlyFileOf, RichInput } from './input.js';
import { RICH_BATCHING } from './reconstruct.js';

const CHANNEL_MAP: FileNeed = {
  key: 'geometryPath',
  title: 'Channel map',
  description:
    'A CSV of ro_channel,flange,x_mm,y_mm. Real data need it; the built-in lattice suits simulated data only',
  isRequired: false,
};

export default {
  files: {
    recognise(paths) {
      const format = recogniseRichFile(paths[0]);
      onlyFileOf(paths);
      // A CSV holds positions.
      return { format: format.toUpperCase(), needs: format === 'csv' ? [] : [CHANNEL_MAP] };
    },
    describe(path) {
      const { events, notes } = openRichFile(path);
      let hits = 0;
      for (const event of events) hits += 'channels' in event ? event.channels.length : event.positionsMm.length / 2;
      return { events: events.length, hits, notes: ['These are RICH events.', ...notes] };
    },
    open(source, settings) {
      const input = new RichInput(source, settings as RichSettings);
      if (input.marks.length > 0) {
        input.notes.push('Using the built-in lattice, which suits simulated data only. Real data need a channel map.');
      }
      return input;
    },
  },
  trigger: RICH_BATCHING,
} satisfies PipelineAnalysis;
