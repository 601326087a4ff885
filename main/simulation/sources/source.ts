import type { ActiveFault, FaultKind } from '../../../common/setup/simulation.js';
import { deviceKindOf } from '../../setup/setup-tables.js';
import type { CreateEmulator, DataTruth, SimulatedPart, World } from '../emulators/device-emulator.js';
import { sourcePort } from './control-ports.js';
import { SourceBank } from './source-bank.js';

/** The part that a setup's emulated sources share. */
class SharedBeam implements SimulatedPart {
  readonly faults: FaultKind[] = ['lost-packets', 'delayed-packets', 'duplicated-packets', 'beam-loss'];
  readonly bank: SourceBank;

  constructor(
    private readonly world: World,
    names: string[],
  ) {
    this.bank = new SourceBank(world.setup, names);
  }

  get busyThreadIds(): number[] {
    return this.bank.busyThreadIds;
  }

  start(): Promise<void> {
    return this.bank.prepare();
  }

  update(faults: readonly ActiveFault[]): Promise<void> {
    return this.bank.change(this.world.setup, faults);
  }

  truth(): DataTruth {
    const { bank } = this;
    return {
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
    };
  }

  close(): Promise<void> {
    return this.bank.close();
  }
}

export const sourceBankOf = ({ parts }: World): SourceBank | undefined =>
  parts.find((part) => part instanceof SharedBeam)?.bank;

/** A device that sends what the pipeline's feed makes. The first of them adds the beam for all. */
const createSource: CreateEmulator = ({ name, kind }, world) => {
  const { emulator } = deviceKindOf(kind);
  const names = world.devices.filter((other) => deviceKindOf(other.kind).emulator === emulator).map((it) => it.name);
  if (!sourceBankOf(world)) world.parts.push(new SharedBeam(world, names));
  return { server: sourcePort(sourceBankOf(world)!, names.indexOf(name), kind) };
};

export default createSource;
