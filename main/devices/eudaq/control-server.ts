import type { DeviceMessage } from '../../../common/devices/devices.js';
import { messageOf } from '../../../common/text/errors.js';
import { type Connection, type Handler, listen, type Listener, type Peer } from '../../protocols/eudaq/connection.js';
import { LEVEL, parseStatus } from '../../protocols/eudaq/messages.js';
import { RemoteComponent } from './remote-component.js';

/** Between two polls. */
const MAX_MESSAGES = 50;
const MAX_MESSAGE_CHARACTERS = 500;
/** A component that leaves a request open for this long gives way to another of its name. */
export const SILENCE_MS = 10_000;

function levelOf(level: number): DeviceMessage['level'] | undefined {
  if (level === LEVEL.error || level === LEVEL.thrown) return 'error';
  if (level === LEVEL.warning) return 'warning';
  return level === LEVEL.info || level === LEVEL.user ? 'info' : undefined;
}

/** Where components dial in, for commands and for their logs. */
export class ControlServer {
  /** The levels that are kept. */
  levels: DeviceMessage['level'][] = [];
  private readonly bySection = new Map<string, RemoteComponent>();
  private readonly listeners: Listener[] = [];
  private messages: DeviceMessage[] = [];
  private droppedMessages = 0;

  static async open(host: string, port: number, logPort: number): Promise<ControlServer> {
    const server = new ControlServer();
    try {
      const logs = await listen('LOG', host, logPort, (peer) => server.acceptLog(peer));
      server.listeners.push(logs);
      server.listeners.push(
        await listen('CMD', host, port, (peer, connection) => server.accept(peer, connection, logs.port)),
      );
    } catch (error) {
      await server.close();
      const remedy = 'Stop euRun if it runs here, or choose a free port and an address of this computer';
      throw new Error(`nothing can listen on ${host} (${messageOf(error)}). ${remedy}`, { cause: error });
    }
    return server;
  }

  get components(): RemoteComponent[] {
    return [...this.bySection.values()];
  }

  note(level: DeviceMessage['level'], source: string, text: string): void {
    if (level !== 'error' && this.messages.length >= MAX_MESSAGES) this.droppedMessages++;
    else if (this.messages.length >= 2 * MAX_MESSAGES) this.droppedMessages++;
    else this.messages.push({ level, source, text: text.trim().split('\n')[0].slice(0, MAX_MESSAGE_CHARACTERS) });
  }

  takeMessages(): DeviceMessage[] {
    const { messages, droppedMessages } = this;
    [this.messages, this.droppedMessages] = [[], 0];
    if (droppedMessages === 0) return messages;
    return [...messages, { level: 'warning', source: 'EUDAQ', text: `${droppedMessages} more messages are left out` }];
  }

  async close(): Promise<void> {
    await Promise.all(this.listeners.map((listener) => listener.close()));
  }

  private accept(peer: Peer, connection: Connection, logPort: number): Handler | string {
    const component = new RemoteComponent(peer, connection);
    const { section } = component;
    const twin = this.bySection.get(section);
    if (twin && Date.now() - (twin.askedAtMs ?? Infinity) < SILENCE_MS) {
      this.note('warning', peer.name, `A second ${section}, at ${connection.remoteHost}, was refused`);
      return `${section} is connected already`;
    }
    twin?.connection.socket.destroy();
    this.bySection.set(section, component);
    this.note('info', peer.name, `${section} has connected from ${connection.remoteHost}`);
    // After the greeting has been answered.
    queueMicrotask(() => component.ask('LOG', `tcp://${connection.localHost}:${logPort}`));
    return {
      message: (payload) => component.hear(payload),
      closed: (fault) => {
        if (this.bySection.get(section) === component) this.bySection.delete(section);
        this.note('warning', peer.name, `${section} has hung up${fault === null ? '' : ` (${fault})`}`);
        component.lose();
      },
    };
  }

  private acceptLog({ type, name }: Peer): Handler {
    return {
      message: (payload) => {
        const { level: code, message } = parseStatus(payload);
        const level = levelOf(code);
        const component = this.bySection.get(`${type}.${name}`);
        if (level === 'error' && component) component.loggedError = message.split('\n')[0];
        if (level && this.levels.includes(level)) this.note(level, name, message);
      },
    };
  }
}
