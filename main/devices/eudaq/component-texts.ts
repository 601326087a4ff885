import { formatConfiguration, namesIn, parseConfiguration } from '../../formats/eudaq/configuration.js';
import { parseAddress } from '../../protocols/eudaq/connection.js';
import type { RemoteComponent } from './remote-component.js';
import { configurationOf, type RunControlSettings } from './settings.js';

/** The name under which the engine collects. */
const OWN_COLLECTOR = 'beamdesk';

export const isLoopback = (host: string): boolean => host === 'localhost' || host === '::1' || host.startsWith('127.');

/** A component reads only its own section and the keys above the first. */
function textOf(
  section: string,
  own: Iterable<[string, string]> = [],
  shared: Iterable<[string, string]> = [],
): string {
  return formatConfiguration(
    new Map([
      ['', new Map(shared)],
      [section, new Map(own)],
    ]),
  );
}

export function initText(
  { section }: RemoteComponent,
  { initFile }: RunControlSettings,
  files: Record<string, string>,
): string {
  const sections = parseConfiguration(initFile === undefined ? '' : files[initFile]);
  return textOf(section, sections.get(section), sections.get('')?.set('Name', initFile ?? ''));
}

/** With the addresses of the collectors and monitors that it sends to, among them the engine's own `dataPort`. */
export function configText(
  component: RemoteComponent,
  others: RemoteComponent[],
  { settings, files, dataPort }: { settings: RunControlSettings; files: Record<string, string>; dataPort?: number },
): string {
  const sections = configurationOf(settings, files);
  const shared = sections.get('')!.set('Name', settings.configFile);
  const own = sections.get(component.section) ?? new Map<string, string>();
  const { localHost } = component.connection;
  const receivers = [...namesIn(own.get('EUDAQ_DC')), ...namesIn(own.get('EUDAQ_MN'))];
  for (const { peer, section, status, connection } of others) {
    const port = parseAddress(status.tags._SERVER)?.port;
    // One that runs on this computer is reached from elsewhere as the engine is.
    const host = isLoopback(connection.remoteHost) ? localHost : connection.remoteHost;
    if (port && receivers.includes(peer.name)) shared.set(section, `tcp://${host}:${port}`);
  }
  if (component.peer.type === 'Producer' && dataPort !== undefined) {
    shared.set(`DataCollector.${OWN_COLLECTOR}`, `tcp://${localHost}:${dataPort}`);
    own.set('EUDAQ_DC', [...new Set([...namesIn(own.get('EUDAQ_DC')), OWN_COLLECTOR])].join(','));
  }
  return textOf(component.section, own, shared);
}
