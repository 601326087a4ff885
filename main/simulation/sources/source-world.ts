import { InputError } from '../../../common/text/errors.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { EmulatorTruth, Fault, FaultKind } from '../../../common/setup/simulation.js';
import { SOURCE_KINDS, TRIGGER_PROCESSOR_KIND } from '../../devices/sources/kinds.js';
import type { ScpiServer } from '../../protocols/scpi/server.js';
import { type Emulators, withPorts } from '../emulators/emulators.js';
import { FaultBook, requireKnown } from '../emulators/fault-book.js';
import { createInstrument } from '../emulators/instruments.js';
import { sourcePort, TriggerProcessorEmulator } from './control-ports.js';
import { SourceBank } from './source-bank.js';

const FAULT_KINDS: FaultKind[] = ['lost-packets', 'delayed-packets', 'duplicated-packets', 'beam-loss', 'cut-link'];

/** The emulated devices of a setup whose data come from packet sources. */
export class SourceWorld implements Emulators {
  readonly ports: Record<string, number> = {};
  readonly listeners = new Map<string, ScpiServer>();
  private readonly bank: SourceBank;
  private readonly faults: FaultBook;

  constructor(private setup: Setup) {
    const sources = setup.devices.filter(({ kind }) => SOURCE_KINDS.includes(kind)).map(({ name }) => name);
    if (sources.length === 0) {
      throw new InputError(setup.name, 'it has no source of data', `Give it a device: ${SOURCE_KINDS.join(' or ')}`);
    }
    this.bank = new SourceBank(setup, sources);
    for (const device of setup.devices) {
      if (sources.includes(device.name)) {
        this.listeners.set(device.name, sourcePort(this.bank, sources.indexOf(device.name), device.kind));
      } else if (device.kind === TRIGGER_PROCESSOR_KIND) {
        const processor = new TriggerProcessorEmulator();
        this.bank.onStart = (run) => processor.start(run);
        this.listeners.set(device.name, processor);
      } else this.listeners.set(device.name, createInstrument(device, () => this.setup).server);
    }
    this.faults = new FaultBook({ planes: [], sources, devices: [...this.listeners.keys()], biasSupplies: [] });
  }

  prepare(): Promise<void> {
    return this.bank.prepare();
  }

  addressed(setup: Setup): Setup {
    return withPorts(setup, this.ports);
  }

  async update(setup: Setup): Promise<void> {
    if (hardwareOf(setup) !== hardwareOf(this.setup)) {
      throw new InputError(setup.name, 'its devices are not those being emulated', 'Start new emulators');
    }
    this.setup = setup;
    await this.arrange();
  }

  async inject(fault: Fault): Promise<void> {
    requireKnown(this.setup.name, 'fault of these emulators named', fault.kind, FAULT_KINDS);
    this.faults.add(fault);
    await this.arrange();
  }

  async clear(fault?: Parameters<Emulators['clear']>[0]): Promise<void> {
    this.faults.remove(fault);
    await this.arrange();
  }

  truth(): Promise<EmulatorTruth> {
    const { bank } = this;
    return Promise.resolve({
      run: bank.run,
      isRunning: bank.isRunning,
      elapsedS: bank.elapsedS,
      particles: bank.count(0, 'events'),
      skippedS: bank.count(0, 'skippedNs') / 1e9,
      sources: bank.names.map((name, source) => ({
        name,
        packets: bank.count(source, 'packets'),
        hits: null,
        lostPackets: bank.count(source, 'lostPackets'),
      })),
      planes: [],
      geometry: { planes: [], scatterers: [] },
      suppliesV: {},
      faults: [...this.faults.active],
    });
  }

  async close(): Promise<void> {
    const listeners = [...this.listeners.values()];
    this.listeners.clear();
    await Promise.all([this.bank.close(), ...listeners.map((listener) => listener.close())]);
  }

  private async arrange(): Promise<void> {
    const { active } = this.faults;
    for (const [name, listener] of this.listeners) {
      const isCut = active.some((fault) => fault.kind === 'cut-link' && fault.device === name);
      listener[isCut ? 'cutLink' : 'restoreLink']();
    }
    await this.bank.change(this.setup, active);
  }
}

/** What stays as it was when the emulators started. */
const hardwareOf = ({ pipeline, devices }: Setup): string =>
  JSON.stringify([pipeline.kind, devices.map(({ name, settings }) => [name, settings.format])]);
