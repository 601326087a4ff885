import { telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { flagged } from '../../formats/toml/fields.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { TelescopeWatch } from './alarms/telescope-watch.js';
import { LiveTelescope } from './live-telescope.js';
import type { TelescopeSetup } from './model.js';
import { TelescopePipeline } from './pipeline.js';
import { telescopePlaneResults } from './plane-results.js';
import { telescopeSections } from './setup/sections.js';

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
  'showerHits',
  'showerCombinations',
]);

export const telescopeDefinition: PipelineDefinition = {
  kind: 'telescope',
  title: 'Pixel telescope',
  schema,
  linkFormats: ['mupix', 'eudaq'],
  runColumns: ['tracks'],
  sections: telescopeSections,
  planeResults: telescopePlaneResults,
  createWatch: () => new TelescopeWatch(),
  fromRecipe: ([setup], histograms) => new TelescopePipeline(setup as TelescopeSetup, undefined, histograms),
  create: (_settings, setup) => new LiveTelescope(setup),
};
