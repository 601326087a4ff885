import { buildingSchema, type BuildingSettings, EUDAQ_KINDS } from '../../../common/eudaq/eudaq.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import { componentsOf, parseConfiguration } from './configuration.js';
import { type EudaqEvent, parseEvent } from './event.js';
import { u32At } from './fields.js';

/** A recorded packet is the number of its source, four bytes of zeros, and the event as it came. */
export const PACKET_HEADER_BYTES = 8;

const buildingKeys = buildingSchema.strip();

/** What building a setup's events needs to know. Plain JSON. */
export interface EventSource {
  building: BuildingSettings;
  /** By the number that packets carry. */
  sources: string[];
  /** The one source passes on the events of many producers. */
  isRelayed: boolean;
  /** Only some triggers come. */
  isSampled: boolean;
}

/** The components without which no run starts, and those of them that are producers. */
export function requiredComponents(
  { settings }: DeviceSetup,
  { files }: Setup,
): { all: string[]; producers: string[] } {
  const sections = componentsOf(parseConfiguration(files[settings.configFile as string]));
  const producers = sections.filter(({ type }) => type === 'Producer').map(({ name }) => name);
  const all = [...new Set((settings.components as string[] | undefined) ?? producers)];
  const isProducer = (name: string): boolean => producers.includes(name) || sections.every((it) => it.name !== name);
  return { all, producers: all.filter(isProducer) };
}

export function eventSourceOf(device: DeviceSetup, setup: Setup): EventSource {
  const isRelayed = device.kind !== EUDAQ_KINDS.runControl;
  return {
    // A stored setup may be older than some of the keys.
    building: buildingKeys.parse(device.settings),
    sources: isRelayed ? [device.name] : requiredComponents(device, setup).producers,
    isRelayed,
    isSampled: device.kind === EUDAQ_KINDS.monitor,
  };
}

/** The user's scripts, by path. */
export function decoderSourcesOf({ settings }: DeviceSetup, { files }: Setup): Record<string, string> {
  return Object.fromEntries((settings.decoders as string[]).map((path) => [path, files[path]]));
}

export function eventPacket(source: number, event: Uint8Array): Buffer {
  const packet = Buffer.allocUnsafe(PACKET_HEADER_BYTES + event.length).fill(0, 0, PACKET_HEADER_BYTES);
  packet.writeUInt32LE(source);
  packet.set(event, PACKET_HEADER_BYTES);
  return packet;
}

/** Throws `MalformedBytes`, with offsets into the event. */
export function parseEventPacket(packet: Uint8Array): { source: number; event: EudaqEvent } {
  return { source: u32At(packet, 0), event: parseEvent(packet.subarray(PACKET_HEADER_BYTES)) };
}
