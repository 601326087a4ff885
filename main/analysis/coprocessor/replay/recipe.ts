import type { HistogramSpec } from '../../../../common/histograms/histogram.js';
import type { Setup } from '../../../../common/setup/setup.js';
import type { Kernels } from '../../../dataplane/backends/backend.js';
import type { Pipeline, Recipe } from '../../../dataplane/pipeline.js';
import { definitionOf, pipelineKinds } from '../../../pipelines/definitions.js';
import { livePipeline } from '../../../pipelines/live-pipelines.js';
import { softwareVersion } from '../../../runtime/version.js';

interface SentRecipe extends Omit<Recipe, 'module'> {
  softwareVersion: string;
  pipeline: string;
  histograms: readonly HistogramSpec[];
}

export function encodeRecipe({ name, recipe, histograms }: Kernels): Uint8Array {
  if (!recipe) throw new Error(`The pipeline ${name} has no recipe, and so cannot run on workers`);
  const { factory, parameters } = recipe;
  const sent: SentRecipe = { softwareVersion, pipeline: name, histograms, factory, parameters };
  return Buffer.from(JSON.stringify(sent));
}

/** It comes over the network, so it may name no module, and no setup that can hold scripts. */
export function pipelineFrom(bytes: Uint8Array): Pipeline {
  const sent = JSON.parse(Buffer.from(bytes).toString()) as SentRecipe;
  if (sent.softwareVersion !== softwareVersion) {
    throw new Error(`it runs Beamdesk ${softwareVersion}, and the re-analysis runs ${sent.softwareVersion}`);
  }
  const [setup] = sent.parameters as [Setup];
  if (sent.factory === 'livePipeline') {
    if (!definitionOf(setup.pipeline.kind).fromRecipe) return livePipeline(setup);
  } else if (pipelineKinds().includes(sent.pipeline)) {
    const pipeline = definitionOf(sent.pipeline).fromRecipe?.(sent.parameters, sent.histograms);
    if (pipeline) return pipeline;
  }
  throw new Error(`workers make no pipeline with ${sent.factory}`);
}
