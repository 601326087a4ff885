import type { VeloSettings } from '../../../common/velo/velo.js';
import { readEventFile } from '../../formats/velo/json-event.js';
import type { PipelineAnalysis } from '../analysis-input.js';
import { fileEvents } from './events.js';
import { simulatedInput, VeloInput } from './input.js';
import { VELO_BATCHING } from './reconstruct.js';

export default {
  files: {
    recognise(paths) {
      // Reading them all would take as long as their analysis, which names any that is at fault.
      for (const path of new Set([paths[0], paths[paths.length - 1]])) readEventFile(path, 0);
      return { format: 'JSON', needs: [] };
    },
    describe(path) {
      const { event, truthProblem } = readEventFile(path, 0);
      return {
        events: 1,
        hits: event.xMm.length,
        notes: ['This is a pixel VELO event.', ...(truthProblem ? [truthProblem] : [])],
      };
    },
    open: ({ hitPaths }, settings) => new VeloInput(fileEvents(hitPaths), settings as VeloSettings),
  },
  simulate: (source, settings) => simulatedInput('pixels', source, settings),
  trigger: VELO_BATCHING,
} satisfies PipelineAnalysis;
