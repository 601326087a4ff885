import type { HistogramSpec } from '../../../common/histogram.js';
import type { Setup } from '../../../common/setup.js';
import { livePipeline } from '../../acquisition/live-pipelines.js';
import type { TelescopeSetup } from '../../pipelines/telescope/model.js';
import { TelescopePipeline } from '../../pipelines/telescope/pipeline.js';
import type { Pipeline } from '../../trigger/pipeline.js';
import { softwareVersion } from '../../version.js';

/** All that another machine needs to make the same kernels. The telescope's leaves out users' decoder scripts. */
type Recipe = { softwareVersion: string; histograms: readonly HistogramSpec[] } & (
  { telescope: TelescopeSetup } | { setup: Setup }
);

export function recipeOf(pipeline: Pipeline & { madeFrom?: Setup }): Uint8Array {
  const { histograms, madeFrom: setup } = pipeline;
  const own = pipeline instanceof TelescopePipeline ? { telescope: pipeline.model.setup } : setup && { setup };
  if (!own) throw new Error(`The pipeline ${pipeline.name} cannot be sent to workers`);
  return Buffer.from(JSON.stringify({ softwareVersion, histograms, ...own } satisfies Recipe));
}

export function pipelineFrom(bytes: Uint8Array): Pipeline {
  const recipe = JSON.parse(Buffer.from(bytes).toString()) as Recipe;
  if (recipe.softwareVersion !== softwareVersion) {
    throw new Error(`it runs Beamdesk ${softwareVersion}, and the re-analysis runs ${recipe.softwareVersion}`);
  }
  if ('telescope' in recipe) return new TelescopePipeline(recipe.telescope, undefined, recipe.histograms);
  if (recipe.setup.pipeline.kind === 'telescope') throw new Error('a telescope must come without its setup');
  return livePipeline(recipe.setup);
}
