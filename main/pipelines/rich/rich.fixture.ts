import { expect } from 'vitest';
import { type RichEventResult, type RichSettings, richSettingsSchema } from '../../../common/rich/rich.js';
import { isGpuKernelBackend } from '../../dataplane/backends/backend.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import type { RichEvent } from './building/event-packet.js';
import type { RichSetup } from './pipeline.js';
import { reconstructEvents } from '../../analysis/rich/reconstruct.js';

export async function reconstruct(
  kind: 'cpu' | 'gpu' | 'vulkan',
  events: RichEvent[],
  settings: Partial<RichSettings> = {},
  options: Partial<RichSetup> & { batchEvents?: number; workgroupSize?: number } = {},
) {
  const results: RichEventResult[] = [];
  const setup = { ...options, settings: richSettingsSchema.parse(settings), backend: await openBackend(kind) };
  if (isGpuKernelBackend(setup.backend)) setup.backend.workgroupSize = options.workgroupSize;
  const { histograms, backend } = await reconstructEvents(events, setup, (result) => results.push(result));
  backend.dispose();
  expect(backend.identity.kind).toBe(kind === 'cpu' ? 'cpu' : 'gpu');
  return { results, bins: (id: string) => [...histograms.get(id).bins] };
}

/** Hits evenly around a circle, as x and y by turns. */
export function circleHits(xMm: number, yMm: number, radiusMm: number, hits: number, phase = 0.3): number[] {
  return Array.from({ length: hits }, (_, hit) => phase + (2 * Math.PI * hit) / hits).flatMap((angle) => [
    xMm + radiusMm * Math.cos(angle),
    yMm + radiusMm * Math.sin(angle),
  ]);
}
