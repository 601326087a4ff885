import { z } from 'zod';
import { count, quantity } from '../parameters/parameters.js';

export const backendChoiceSchema = z.enum(['auto', 'gpu', 'vulkan', 'cpu']);
export type BackendChoice = z.output<typeof backendChoiceSchema>;

export const triggerSettingsSchema = z.strictObject({
  batchEvents: count(1, 2 ** 20, 'A batch closes when it holds this many events').default(32_768),
  batchTimerMs: quantity('ms', 0.01, 60_000, 'A batch closes when its oldest event has waited this long').default(50),
  batchesInFlight: count(3, 16, 'Batches that the back end works on at once').default(3),
  deadlineMs: quantity('ms', 0.01, 600_000, 'An event decided later than this is a deadline miss').default(1000),
  workers: count(
    0,
    64,
    'Threads of the back end; 0 shares the one that builds events. By default, as the computer allows',
  ).optional(),
  lowLatency: z
    .boolean()
    .describe('For deadlines near a millisecond: warms up before a run, and keeps cores busy while data flow')
    .default(false),
  reserveCores: z
    .boolean()
    .describe('With low latency on Linux: gives each busy thread a core. Turn it off if two engines share a computer')
    .default(true),
});
export type TriggerSettings = z.output<typeof triggerSettingsSchema>;

export type GpuApi = 'webgpu' | 'vulkan';

export interface BackendIdentity {
  kind: 'gpu' | 'cpu';
  /** How a GPU is driven. A stored run that names none used WebGPU. */
  api?: GpuApi;
  /** The GPU's or processor's name. */
  adapter: string;
  /** A Vulkan driver that runs on the processor, such as SwiftShader. */
  software: boolean;
  /** Why the back end that would have been preferred is not in use, in whole sentences. */
  fallbackReason?: string;
}

export interface LatencySummary {
  count: number;
  p50Ms: number;
  p99Ms: number;
  p999Ms: number;
  maxMs: number;
}

/** Equal in the logarithm. The first and the last bin also hold whatever lies beyond them. */
export const LATENCY_BINS = { fromMs: 0.01, perDecade: 8, count: 56 } as const;

/** `gather`: first packet to closed batch. `compute`: copies and kernels. `deliver`: results to decisions. */
export type LatencyStage = 'gather' | 'compute' | 'deliver' | 'total';

/** received = passed + waiting + the sum of dropped. */
export interface StageAccount {
  stage: string;
  /** What is counted: packets, hits, events. */
  unit: string;
  received: number;
  passed: number;
  waiting: number;
  dropped: Record<string, number>;
}

export interface TriggerStatus {
  backend: BackendIdentity;
  events: number;
  batches: number;
  batchesInFlight: number;
  /** Share of the packet ring in use, 0 to 1. */
  ringFill: number;
  deadlineMs: number;
  deadlineMisses: number;
  /** Per event. */
  latency: Record<LatencyStage, LatencySummary>;
  /** Events by total latency, in `LATENCY_BINS`. */
  latencyCounts?: number[];
  accounts: StageAccount[];
}

export interface Alarm {
  /** Stable name of the condition: `gpu-lost`. */
  code: string;
  severity: 'warning' | 'error';
  what: string;
  remedy: string;
  /** Milliseconds since 1970. */
  sinceMs: number;
}
