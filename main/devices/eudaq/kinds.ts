import { isAbsolute } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { EUDAQ_KINDS, eudaqDeviceOf } from '../../../common/eudaq/eudaq.js';
import { attempt } from '../../../common/parameters/number-list.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import { loadUserDecoder, type ScriptFacts, type UserDecoder } from '../../formats/eudaq/decoders/user-decoder.js';
import { decoderSourcesOf, eventSourceOf } from '../../formats/eudaq/event-source.js';
import type { DataLink } from '../../dataplane/data-link.js';
import type { DeviceKind } from '../device.js';
import { MUPIX_READOUT_KIND } from '../mupix/settings.js';
import { isLoopback } from './component-texts.js';
import { EudaqFollower } from './follower.js';
import { notesOnIgnoredKeys } from './ignored-keys.js';
import type { InletOptions } from './inlet.js';
import { EudaqMonitor } from './monitor.js';
import { RELAY_HOST } from './relay.js';
import { EudaqRunControl } from './run-control.js';
import { componentShape, followerSchema, monitorSchema, runControlSchema } from './settings.js';

type Problem = ReturnType<NonNullable<DeviceKind['check']>>[number];

/** That of a readout: after the supplies. */
const ORDER = 50;

function loadedDecoders(device: DeviceSetup, setup: Setup): (UserDecoder | InputError)[] {
  return Object.entries(decoderSourcesOf(device, setup)).map(([path, source]) =>
    attempt(() => loadUserDecoder(source, path)),
  );
}

function linkOf(device: DeviceSetup, setup: Setup, host: string, port: number): DataLink {
  // A script that does not load is reported by the check.
  const scripts = loadedDecoders(device, setup).flatMap((loaded): ScriptFacts[] => {
    if (loaded instanceof InputError) return [];
    const { descriptions, chip, readsSubEvents, setsClock } = loaded;
    return [{ descriptions, chip, readsSubEvents, setsClock }];
  });
  const options: InletOptions = { ...eventSourceOf(device, setup), scripts };
  return {
    device: device.name,
    format: 'eudaq',
    transport: { inlet: 'main/devices/eudaq/inlet.js', options },
    host,
    port,
    sources: options.sources,
    // Producers read where to send their events from their configuration.
    needsPortAtConfigure: true,
  };
}

const problemIf = (isWrong: boolean, key: string, problem: string, remedy: string): Problem[] =>
  isWrong ? [{ key, problem, remedy }] : [];

function commonProblems(device: DeviceSetup, setup: Setup): Problem[] {
  const rival = setup.devices.find(({ kind }) => kind === MUPIX_READOUT_KIND) ?? eudaqDeviceOf(setup)!;
  const ofDecoders = loadedDecoders(device, setup)
    .filter((loaded) => loaded instanceof InputError)
    .map(({ place, problem, remedy }) => ({ key: 'decoders', problem: `${place}: ${problem}`, remedy }));
  return [
    ...problemIf(rival.name !== device.name, 'kind', `${rival.name} reads all planes already`, 'Keep one of the two'),
    ...problemIf(
      setup.recording.keep === 'triggered',
      'kind',
      'its events are triggered already',
      'Set recording.keep to "everything"',
    ),
    ...ofDecoders,
  ];
}

const runControlKind: DeviceKind<typeof runControlSchema> = {
  kind: EUDAQ_KINDS.runControl,
  title: 'Run control and data collector for EUDAQ2 producers',
  schema: runControlSchema,
  order: ORDER,
  emulator: 'main/simulation/eudaq/producers.js',
  furtherKeys: { fileKey: 'configFile', shapeOf: componentShape },
  check(device, setup) {
    const { sources, building } = eventSourceOf(device, setup);
    const { timeReference, maySkipTriggers, components } = device.settings;
    const strangers = (key: string, names: string[]): Problem[] =>
      names.flatMap((name) =>
        problemIf(!sources.includes(name), key, `there is no producer "${name}"`, `Use one of ${sources.join(', ')}`),
      );
    return [
      ...commonProblems(device, setup),
      ...problemIf(
        sources.length === 0,
        components ? 'components' : 'configFile',
        'it names no producer',
        'Give each a section [Producer.NAME] in the .conf file',
      ),
      ...strangers('timeReference', timeReference === undefined ? [] : [timeReference]),
      ...strangers('maySkipTriggers', maySkipTriggers),
      ...strangers('triggerOffsets', Object.keys(building.triggerOffsets)),
      ...strangers('timeOffsetsNs', Object.keys(building.timeOffsetsNs)),
    ];
  },
  notes: ({ settings: { configFile, initFile } }, { files }) =>
    [configFile, initFile].flatMap((path) => (path === undefined ? [] : notesOnIgnoredKeys(path, files[path]))),
  dataLink: (device, setup) => linkOf(device, setup, device.settings.host, device.settings.dataPort),
  create: ({ name }, setup) => new EudaqRunControl(name, setup),
};

const monitorKind: DeviceKind<typeof monitorSchema> = {
  kind: EUDAQ_KINDS.monitor,
  title: 'Monitor beside a stock euRun',
  schema: monitorSchema,
  order: ORDER,
  check(device, setup) {
    const { host, dataHost } = device.settings;
    const problem = `a collector under euRun at ${host} cannot send events to ${dataHost}`;
    const remedy = "Set data_host to this computer's address on that network";
    return [
      ...commonProblems(device, setup),
      ...problemIf(!isLoopback(host) && isLoopback(dataHost), 'dataHost', problem, remedy),
    ];
  },
  dataLink: (device, setup) => linkOf(device, setup, RELAY_HOST, 0),
  create: (device) => new EudaqMonitor(device),
};

const followerKind: DeviceKind<typeof followerSchema> = {
  kind: EUDAQ_KINDS.file,
  title: 'A growing EUDAQ2 .raw file',
  schema: followerSchema,
  order: ORDER,
  check: (device, setup) => [
    ...commonProblems(device, setup),
    ...problemIf(
      !isAbsolute(device.settings.path),
      'path',
      'it is not a full path',
      'Give it from the root of the disk',
    ),
  ],
  dataLink: (device, setup) => linkOf(device, setup, RELAY_HOST, 0),
  create: (device) => new EudaqFollower(device),
};

export const EUDAQ_DEVICE_KINDS: DeviceKind[] = [runControlKind, monitorKind, followerKind];
