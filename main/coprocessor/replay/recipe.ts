import type { HistogramSpec } from '../../../common/histogram.js';
import type { Setup } from '../../../common/setup.js';
import { livePipeline } from '../../acquisition/live-pipelines.js';
import type { TelescopeSetup } from '../../pipelines/telescope/model.js';
import { TelescopePipeline } from '../../pipelines/telescope/pipeline.js';
import type { Kernels } from '../../trigger/backend.js';
import type { Pipeline, Recipe } from '../../trigger/pipeline.js';
import { softwareVersion } from '../../version.js';

interface SentRecipe extends Omit<Recipe, 'module'> {
  softwareVersion: string;
  histograms: readonly HistogramSpec[];
}

export function encodeRecipe({ name, recipe, histograms }: Kernels): Uint8Array {
  if (!recipe) throw new Error(`The pipeline ${name} has no recipe, and so cannot run on workers`);
  const { factory, parameters } = recipe;
  return Buffer.from(JSON.stringify({ softwareVersion, histograms, factory, parameters } satisfies SentRecipe));
}

/** It comes over the network, so it may name no module, and no telescope setup: that can hold decoder scripts. */
export function pipelineFrom(bytes: Uint8Array): Pipeline {
  const sent = JSON.parse(Buffer.from(bytes).toString()) as SentRecipe;
  if (sent.softwareVersion !== softwareVersion) {
    throw new Error(`it runs Beamdesk ${softwareVersion}, and the re-analysis runs ${sent.softwareVersion}`);
  }
  const [setup] = sent.parameters;
  if (sent.factory === 'telescopePipeline') {
    return new TelescopePipeline(setup as TelescopeSetup, undefined, sent.histograms);
  }
  if (sent.factory === 'livePipeline' && (setup as Setup).pipeline.kind !== 'telescope') {
    return livePipeline(setup as Setup);
  }
  throw new Error(`workers make no pipeline with ${sent.factory}`);
}
