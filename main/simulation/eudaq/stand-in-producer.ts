import type { ActiveFault } from '../../../common/setup/simulation.js';
import { Component } from '../../protocols/eudaq/component.js';
import { namesIn } from '../../formats/eudaq/configuration.js';
import { type Connection, dial, parseAddress } from '../../protocols/eudaq/connection.js';
import { encodeEvent, type EventContent, FLAG, nameHash } from '../../formats/eudaq/event.js';
import { LEVEL } from '../../protocols/eudaq/messages.js';

/** A producer that behaves on the wire as EUDAQ2's do, and sends whatever it is given. */
export class StandInProducer {
  /** Its section of the configuration. */
  settings = new Map<string, string>();
  run = 0;
  sentEvents = 0;
  onStart = (): void => {};
  private readonly component: Component;
  private addresses: { host: string; port: number }[] = [];
  private collectors: Connection[] = [];

  constructor(
    readonly name: string,
    runControl: { host: string; port: number },
  ) {
    this.component = new Component({ type: 'Producer', name }, runControl, {
      configure: (own, shared) => {
        this.settings = own;
        this.addresses = namesIn(own.get('EUDAQ_DC')).flatMap(
          (dc) => parseAddress(shared.get(`DataCollector.${dc}`)) ?? [],
        );
      },
      start: async (run) => {
        [this.run, this.sentEvents] = [run, 0];
        this.collectors = await Promise.all(
          this.addresses.map((address) => dial('DATA', address, this.component.peer)),
        );
        this.component.log(LEVEL.info, `Run ${run} has started`);
        this.onStart();
      },
      stop: () => this.collectors.splice(0).forEach(({ socket }) => socket.end()),
      tags: () => ({ EventN: String(this.sentEvents) }),
    });
  }

  get isRunning(): boolean {
    return this.component.state === 'running';
  }

  /** A collector keeps it waiting. */
  get isBusy(): boolean {
    return this.collectors.some(({ backlogBytes }) => backlogBytes > 0);
  }

  send(content: EventContent): void {
    if (!this.isRunning) return;
    const { name, run } = this;
    const flags = this.sentEvents === 0 ? FLAG.first : 0;
    const bytes = encodeEvent({
      flags,
      stream: nameHash(`Producer.${name}`),
      run,
      counter: this.sentEvents++,
      ...content,
    });
    for (const collector of this.collectors) collector.send(bytes);
  }

  close(): void {
    this.component.close();
  }
}

/** A trigger number as a producer with these faults reads it. */
export function misread(trigger: number, faults: ActiveFault[]): number {
  return faults.reduce((number, fault) => {
    if (fault.kind !== 'stuck-sequence-bit') return number;
    return ((number & ~(1 << fault.bit)) | (fault.value << fault.bit)) >>> 0;
  }, trigger);
}
