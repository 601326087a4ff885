import { z } from 'zod';
import { count, quantity } from '../parameters/parameters.js';
import type { DeviceSetup, Setup } from '../setup/setup.js';

export const EUDAQ_KINDS = { runControl: 'eudaq-run-control', monitor: 'eudaq-monitor', file: 'eudaq-file' } as const;

export function eudaqDeviceOf({ devices }: Setup): DeviceSetup | undefined {
  return devices.find(({ kind }) => Object.values<string>(EUDAQ_KINDS).includes(kind));
}

/** How the engine's own relays of other people's events greet its data path. */
export const RELAY_TYPES = { monitor: 'Monitor', file: 'File' } as const;

/** How the events of several producers are put together. */
export const buildingSchema = z.strictObject({
  buildBy: z
    .enum(['trigger', 'time'])
    .describe('What joins an event to a trigger if it has both a trigger number and a time')
    .default('trigger'),
  timeReference: z
    .string()
    .describe('The producer whose events are the triggers when building by time; the TLU if not set')
    .optional(),
  timeToleranceNs: quantity('ns', 0, 1e10, "How far a trigger may lie outside an event's span of time").default(1000),
  patienceS: quantity('s', 0.01, 600, "How long live tracking waits for a trigger's other events").default(2),
  maySkipTriggers: z.array(z.string()).describe('Producers that miss triggers by design, without an alarm').default([]),
  triggerOffsets: z
    .record(z.string(), count(-(2 ** 32), 2 ** 32, 'Added to its trigger numbers'))
    .describe('By producer, what is added to its trigger numbers: { dut = -1 }')
    .default({}),
  timeOffsetsNs: z
    .record(z.string(), quantity('ns', -1e19, 1e19, 'Added to its times'))
    .meta({ description: 'By producer, what is added to its times: { dut = "2.5us" }', unit: 'ns' })
    .default({}),
  triggerless: z.boolean().describe('Track hits by their own times, and not trigger by trigger').default(false),
});
export type BuildingSettings = z.output<typeof buildingSchema>;
