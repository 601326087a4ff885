import { z } from 'zod';
import { count, live, quantity } from '../../../common/parameters/parameters.js';
import { decisionFigures } from '../channel-events/decisions.js';
import { overEventLink } from '../event-link-builder.js';
import { compareWords } from '../live-pipeline.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { correctionsFromGeometry, readCorrections } from './corrections.js';
import { chodPipeline } from './pipeline.js';

export const chodSchema = z.strictObject({
  windowNs: live(quantity('ns', 0, 100, "A crossing's two corrected times differ by at most this")).default(1.2),
  minCrossings: live(count(0, 1024, 'An event passes with this many crossings in time')).default(2),
  slabWidthMm: quantity('mm', 1, 500, 'Width of a slab').default(35),
  lightDelayNs: quantity('ns', 1, 100, 'Time that light takes along one metre of slab').default(6.5),
  corrections: z
    .string()
    .meta({ description: 'A CSV of measured corrections, in place of those from width and delay', isFile: true })
    .optional(),
});

export const chodDefinition: PipelineDefinition<typeof chodSchema> = {
  kind: 'chod',
  title: 'CHOD trigger',
  schema: chodSchema,
  linkFormats: ['events'],
  parts: { simulation: 'main/simulation/chod/declaration.js' },
  runColumns: ['events', 'passed_share'],
  trendedFigures: ['passed_share'],
  create({ windowNs, minCrossings, slabWidthMm, lightDelayNs, corrections: path }, { files }) {
    const corrections = correctionsFromGeometry(slabWidthMm, 1000 / lightDelayNs);
    if (path !== undefined) readCorrections(files[path], path, corrections);
    const pipeline = overEventLink(chodPipeline({ corrections, windowNs, minCrossings }));
    return { ...pipeline, figures: decisionFigures, compare: compareWords };
  },
};
