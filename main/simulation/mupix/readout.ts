import { InputError } from '../../../common/text/errors.js';
import type { PlaneSetup } from '../../../common/setup/setup.js';
import { type ActiveFault, FAULT_TEXTS, type FaultKind } from '../../../common/setup/simulation.js';
import { addressTableOf, type ReadoutSettings } from '../../devices/mupix/settings.js';
import {
  type CreateEmulator,
  type DataTruth,
  type DeviceEmulator,
  suppliesOf,
  type World,
} from '../emulators/device-emulator.js';
import { requireKnown } from '../emulators/active-faults.js';
import { biasSign } from '../mounting.js';
import { BoardEmulator } from './board-emulator.js';
import { Detector } from './detector.js';

/** The readout board and its sensors in the beam. The sensors feel the emulated supplies. */
class ReadoutEmulator implements DeviceEmulator {
  readonly faults = Object.keys(FAULT_TEXTS) as FaultKind[];
  readonly server: BoardEmulator;
  private readonly detector: Detector;
  private readonly planeNames: string[];

  constructor(
    settings: ReadoutSettings,
    private readonly world: World,
  ) {
    const { setup } = world;
    this.planeNames = setup.planes.map(({ geometry }) => geometry.name);
    const biases = setup.planes.map((plane) => this.biasOf(plane));
    this.detector = new Detector(setup, (plane) => biases[plane]());
    this.server = new BoardEmulator(setup, addressTableOf(settings, setup), this.detector);
    for (const { powers } of suppliesOf(world)) {
      if (!powers) continue;
      powers.onSwitch = () => this.switchChips(powers.planes);
      this.switchChips(powers.planes);
    }
  }

  catchUp(): void {
    this.server.board.catchUp();
  }

  onFault({ kind }: ActiveFault): void {
    if (kind === 'power-cycle') this.server.powerCycle();
  }

  update(faults: readonly ActiveFault[]): void {
    this.detector.arrange(this.world.setup, faults);
    this.server.setFaults(faults);
  }

  truth(pixelsOf: string | undefined): DataTruth {
    const { detector, planeNames } = this;
    if (pixelsOf !== undefined) requireKnown('truth', 'plane', pixelsOf, planeNames);
    const { tallies, ...run } = this.server.board.truth();
    const planes = planeNames.map((name, plane) => ({
      name,
      ...tallies[plane],
      biasV: Math.abs(detector.biasVOf(plane)),
      ...(name === pixelsOf && { pixels: detector.pixelTruth(plane) }),
    }));
    return { ...run, planes, geometry: detector.beamLine.geometry };
  }

  /** A plane that no emulated supply biases is taken to have its working bias from elsewhere. */
  private biasOf(plane: PlaneSetup): () => number {
    const { setup } = this.world;
    const supply = suppliesOf(this.world).find(({ biases }) => biases?.includes(plane.geometry.name));
    const [sign, { workingV }] = [biasSign(plane, setup), setup.chips[plane.chip].bias];
    return () => (supply ? sign * supply.voltagesV()[0] : workingV);
  }

  /** A chip needs every supply that feeds it. */
  private switchChips(planes: string[]): void {
    this.catchUp();
    for (const name of planes) {
      const isPowered = suppliesOf(this.world).every(({ powers }) => !powers?.planes.includes(name) || powers.isOn());
      this.detector.chips[this.planeNames.indexOf(name)].switchPower(isPowered);
    }
  }
}

const createReadout: CreateEmulator<ReadoutSettings> = ({ name, settings }, world) => {
  if (world.setup.planes.length > 0) return new ReadoutEmulator(settings, world);
  throw new InputError(name, 'a readout without planes has no emulator', 'Remove the device from the simulated setup');
};

export default createReadout;
