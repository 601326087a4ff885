import type { z } from 'zod';
import type { Setup } from '../../../common/setup/setup.js';
import type { DeviceKind } from '../device.js';
import type { Problem } from '../supplies/limits.js';
import { PacketSourceDevice } from './packet-source.js';
import { eventSourceSchema, type SourceSettings, tel62Schema, triggerProcessorSchema } from './settings.js';
import { TriggerProcessor } from './trigger-processor.js';

const TRIGGER_PROCESSOR_KIND = 'trigger-processor';

const FORMAT_MODULES = {
  events: 'main/formats/event-link-format.js',
  mgp: 'main/formats/na62/mgp-link-format.js',
  m2egp: 'main/formats/na62/m2egp-link-format.js',
};

function checkSource({ control, dataPort }: SourceSettings, setup: Setup): Problem[] {
  const problems: Problem[] = [];
  if (control === 'none' && setup.simulation) {
    problems.push({ key: 'control', problem: 'an emulator sends only when told to', remedy: 'Set it to "scpi"' });
  } else if (control === 'none' && dataPort === 0) {
    const problem = 'a device without commands cannot be told where to send';
    problems.push({ key: 'dataPort', problem, remedy: 'Give the port that it sends to' });
  }
  return problems;
}

function sourceKind<Schema extends z.ZodObject & z.ZodType<SourceSettings>>(
  kind: Pick<DeviceKind<Schema>, 'kind' | 'title' | 'schema'>,
  formatOf: (settings: z.output<Schema>) => keyof typeof FORMAT_MODULES,
): DeviceKind<Schema> {
  return {
    ...kind,
    order: 50,
    emulator: 'main/simulation/sources/source.js',
    check: ({ settings }, setup) => checkSource(settings, setup),
    dataLink: ({ name, settings }) => ({
      device: name,
      format: formatOf(settings),
      transport: { datagrams: FORMAT_MODULES[formatOf(settings)] },
      host: settings.dataHost,
      port: settings.dataPort,
      sources: [name],
      isUncounted: settings.control === 'none',
    }),
    create: ({ name, settings }) => new PacketSourceDevice(name, settings),
  };
}

const triggerProcessorKind: DeviceKind<typeof triggerProcessorSchema> = {
  kind: TRIGGER_PROCESSOR_KIND,
  title: "Receives a trigger's decisions as MTP packets",
  schema: triggerProcessorSchema,
  order: 40,
  emulator: 'main/simulation/sources/trigger-processor.js',
  check({ name }, { devices }) {
    const first = devices.find(({ kind }) => kind === TRIGGER_PROCESSOR_KIND)?.name ?? name;
    return first === name ? [] : [{ key: 'kind', problem: `decisions go to ${first} already`, remedy: 'Keep one' }];
  },
  decisionAddress: ({ settings: { host, port } }) => ({ host, port }),
  create: ({ name, settings }) => new TriggerProcessor(name, settings),
};

export const PACKET_KINDS: DeviceKind[] = [
  sourceKind({ kind: 'event-source', title: 'Sends whole events over UDP', schema: eventSourceSchema }, () => 'events'),
  sourceKind({ kind: 'tel62', title: "A readout board of NA62's RICH", schema: tel62Schema }, ({ format }) => format),
  triggerProcessorKind,
];
