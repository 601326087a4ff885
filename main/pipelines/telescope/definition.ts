import { telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { flagged } from '../../formats/toml/fields.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { TelescopeWatch } from './alarms/telescope-watch.js';
import { telescopeAlignment } from './alignment/alignment-thread.js';
import { decodedHits } from './decoded-hits.js';
import { dutPixelTable, dutTable } from './tables/dut-tables.js';
import { LiveTelescope, telescopeSetupOf } from './live-telescope.js';
import type { TelescopeSetup } from './model.js';
import { TelescopePipeline } from './pipeline.js';
import { telescopePlaneResults } from './plane-results.js';
import { isReported } from './reported-plots.js';
import { telescopeSections } from './setup/sections.js';
import { trackTable } from './tables/track-table.js';

/** Not the time window: frames are built with the one that their run began with. */
const withLiveCuts = flagged(telescopeSettingsSchema, { isLive: true }, [
  'maxChi2PerNdf',
  'maxSlopeMrad',
  'misalignmentUm',
  'matchXUm',
  'matchYUm',
  'edgeUm',
]);

const schema = flagged(withLiveCuts, { isExpert: true }, [
  'finder',
  'fit',
  'clusterReachColumns',
  'clusterReachRows',
  'residualArea',
  'showerHits',
  'showerCombinations',
]);

export const telescopeDefinition: PipelineDefinition = {
  kind: 'telescope',
  title: 'Pixel telescope',
  schema,
  linkFormats: ['mupix', 'eudaq'],
  runColumns: ['tracks'],
  planeResults: telescopePlaneResults,
  isReported,
  createWatch: () => new TelescopeWatch(),
  keySettings: ['momentumGeV', 'timeWindowNs'],
  settingsOfOlderRuns: { residualArea: 'matrix' },
  sections: telescopeSections,
  planes: {
    timingOf: (setup) => telescopeSetupOf(setup).timing,
    decodeHits: decodedHits,
    alignment: telescopeAlignment,
  },
  tables: { tracks: trackTable, dut: dutTable, 'dut-pixels': dutPixelTable },
  parts: { analysis: 'main/analysis/telescope/declaration.js', commands: 'main/cli/telescope/declaration.js' },
  fromRecipe: ([setup], histograms) => new TelescopePipeline(setup as TelescopeSetup, undefined, histograms),
  create: (_settings, setup, options) =>
    new LiveTelescope(setup, {
      ...telescopeSetupOf(setup),
      keepTracks: options?.isDetailed,
      isSelection: options?.isSelection,
    }),
};
