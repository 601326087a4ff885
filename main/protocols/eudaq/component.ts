import { messageOf } from '../../../common/text/errors.js';
import { parseConfiguration } from '../../formats/eudaq/configuration.js';
import { type Connection, dial, parseAddress, type Peer } from './connection.js';
import { type ComponentState, encodeLogMessage, encodeStatus, LEVEL, parseCommand } from './messages.js';

const REDIAL_MS = 200;

/** The states in which each command is allowed, and the one that it leads to. */
const TRANSITIONS: Partial<Record<string, { from?: ComponentState[]; to: ComponentState; message: string }>> = {
  INIT: { from: ['uninitialised'], to: 'unconfigured', message: 'Initialized' },
  CONFIG: { from: ['unconfigured', 'configured', 'stopped'], to: 'configured', message: 'Configured' },
  START: { from: ['configured', 'stopped'], to: 'running', message: 'Started' },
  STOP: { from: ['running'], to: 'stopped', message: 'Stopped' },
  RESET: { to: 'uninitialised', message: 'Reset' },
  TERMINATE: { to: 'uninitialised', message: 'Terminated' },
};

/** What a component does. If one of these throws, its state is `error`. */
export interface Behaviour {
  /** Given its own section, and the keys above the first. */
  configure?(own: Map<string, string>, shared: Map<string, string>): void;
  start?(run: number): Promise<void> | void;
  /** Also at a reset, and when run control is gone. */
  stop?(): void;
  tags(): Record<string, string>;
}

/** The side of the control protocol that obeys. It dials run control for as long as it is open. */
export class Component {
  state: ComponentState = 'uninitialised';
  /** Why it is not connected; null while it is. */
  linkError: string | null = 'no answer yet';
  private message = '';
  private control: Connection | undefined;
  private logs: Connection | undefined;
  private work = Promise.resolve();
  private redial: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    readonly peer: Peer,
    private readonly runControl: { host: string; port: number },
    private readonly behaviour: Behaviour,
  ) {
    this.connect();
  }

  log(level: number, text: string): void {
    this.logs?.send(encodeLogMessage(level, text));
  }

  close(): void {
    this.isClosed = true;
    this.drop('closed');
  }

  private connect(): void {
    const dialled = dial('CMD', this.runControl, this.peer, {
      message: (payload) => void (this.work = this.work.then(() => this.obey(payload))),
      closed: (fault) => this.drop(fault ?? 'run control hung up'),
    });
    this.work = dialled.then(
      (connection) => {
        [this.control, this.linkError] = [connection, null];
        connection.socket.unref();
        if (this.isClosed) this.drop('closed');
      },
      (error) => this.drop(messageOf(error)),
    );
  }

  private drop(reason: string): void {
    for (const connection of [this.control, this.logs]) connection?.socket.destroy();
    this.behaviour.stop?.();
    [this.state, this.message, this.linkError] = ['uninitialised', '', reason];
    clearTimeout(this.redial);
    if (!this.isClosed) this.redial = setTimeout(() => this.connect(), REDIAL_MS).unref();
  }

  private async obey(payload: Buffer): Promise<void> {
    const { name, argument } = parseCommand(payload);
    const transition = Object.hasOwn(TRANSITIONS, name) ? TRANSITIONS[name] : undefined;
    try {
      if (transition?.from?.includes(this.state) === false) throw new Error(`${name} came while ${this.state}`);
      await this.act(name, argument);
      if (transition) [this.state, this.message] = [transition.to, transition.message];
    } catch (error) {
      [this.state, this.message] = ['error', messageOf(error)];
      this.log(LEVEL.error, this.message);
    }
    const { state, message } = this;
    const level = state === 'error' ? LEVEL.error : LEVEL.ok;
    this.control?.send(encodeStatus({ level, state, message, tags: this.behaviour.tags() }));
  }

  private async act(command: string, argument: string): Promise<void> {
    const { behaviour, peer } = this;
    if (command === 'CONFIG') {
      const sections = parseConfiguration(argument);
      behaviour.configure?.(sections.get(`${peer.type}.${peer.name}`) ?? new Map<string, string>(), sections.get('')!);
    } else if (command === 'START') await behaviour.start?.(Number(argument));
    else if (['STOP', 'RESET', 'TERMINATE'].includes(command)) behaviour.stop?.();
    else if (command === 'LOG') {
      const address = parseAddress(argument);
      this.logs?.socket.destroy();
      this.logs = address && (await dial('LOG', address, peer).catch(() => undefined));
      this.logs?.socket.unref();
    }
  }
}
