import { fastVeloSettingsSchema, pixelVeloSettingsSchema } from '../../../common/velo/velo.js';
import { PIXEL_PACKET, STRIP_PACKET } from '../../formats/velo/packet.js';
import { overEventLink } from '../event-link-builder.js';
import type { LivePipeline, MonitoredPipeline } from '../live-pipeline.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { compareVeloResults } from './comparison.js';
import { monitoredVelo } from './monitoring.js';
import { pixelVeloPipeline } from './pixels/pipeline.js';
import { veloService } from './service.js';
import { fastVeloPipeline } from './strips/pipeline.js';
import { VELO_TABLES } from './tables.js';

const PARTS = { simulation: 'main/simulation/velo/declaration.js' };
const KEY_FIGURES = {
  runColumns: ['events', 'tracks', 'vertices-per-event'],
  trendedFigures: ['tracks-per-event', 'vertices-per-event'],
};

export const pixelVeloDefinition: PipelineDefinition<typeof pixelVeloSettingsSchema> = {
  kind: 'velo',
  title: 'Pixel VELO',
  schema: pixelVeloSettingsSchema,
  linkFormats: ['events'],
  ...KEY_FIGURES,
  tables: VELO_TABLES,
  parts: { ...PARTS, analysis: 'main/analysis/velo/pixels.js', commands: 'main/cli/velo/declaration.js' },
  create: (settings) => live(monitoredVelo('pixels', settings)),
  service: veloService(PIXEL_PACKET, pixelVeloPipeline),
};

export const fastVeloDefinition: PipelineDefinition<typeof fastVeloSettingsSchema> = {
  kind: 'fast-velo',
  title: 'Strip VELO',
  schema: fastVeloSettingsSchema,
  linkFormats: ['events'],
  ...KEY_FIGURES,
  tables: VELO_TABLES,
  parts: { ...PARTS, analysis: 'main/analysis/velo/strips.js' },
  create: (settings) => live(monitoredVelo('strips', settings)),
  service: veloService(STRIP_PACKET, fastVeloPipeline),
};

const live = (pipeline: MonitoredPipeline): LivePipeline => ({
  ...pipeline,
  ...overEventLink(pipeline),
  compare: compareVeloResults,
});
