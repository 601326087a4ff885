import { modeOf } from '../../../common/setup/setup.js';
import { type Detector, needsEmulators } from '../detector.js';
import { Refusal } from '../refusal.js';
import type { RunControl } from '../run-control.js';
import type { SetupControl } from '../setup-control.js';
import type { Transitions } from '../transitions.js';

/** The request would have to switch a supply on or clear an error, and has not said that it may. */
export class PowerRefusal extends Refusal {
  constructor(
    what: string,
    /** What is off or at fault, in sentences. */
    readonly reason: string,
  ) {
    super(
      'wrong-state',
      `Nothing was switched on, so ${what}. ${reason} Reset and ramp up first, or allow it (--power-up).`,
    );
  }
}

/** A person's leave to clear an error and switch the supplies on. A later ramp-down or error withdraws it. */
export interface PowerConsent {
  readonly rampDowns: number;
  readonly failures: number;
}

/** The one way in which scans and tunings come to clear an error or switch a supply on. */
export class PowerGuard {
  constructor(
    private readonly parts: { transitions: Transitions; control: RunControl; setups: SetupControl; detector: Detector },
  ) {}

  /**
   * Call it as the request arrives. With `powerUp` it gives the consent. With `false` it gives none, and refuses unless
   * the detector is on and in order. Left open, a simulation that is in order may be switched on, and nothing else.
   */
  async consentTo(what: string, powerUp: boolean | undefined): Promise<PowerConsent | null> {
    const { transitions, setups, detector } = this.parts;
    const consent = this.consentAsOfNow();
    if (powerUp) return consent;
    const { setup } = setups.current;
    const isAtFault = transitions.error !== null || detector.hasTripped;
    if (powerUp === undefined && modeOf(setup) === 'SIMULATION' && !isAtFault) return consent;

    const devices = await transitions.inTurn(() => detector.connect(setups.current.setup));
    const reasons = [...(transitions.error === null ? [] : [transitions.error]), ...(await devices.supplyObjections())];
    if (reasons.length > 0) throw new PowerRefusal(what, reasons.join(' ').replaceAll(' Ramp up.', ''));
    return null;
  }

  /** The engine's own emulators end with it, and switching them on again harms nothing. */
  ofOwnEmulators(): PowerConsent | null {
    return needsEmulators(this.parts.setups.current.setup) ? this.consentAsOfNow() : null;
  }

  /** Brings the devices to `configured`, which changes no voltage. Only with consent is an error cleared. */
  async configure(consent: PowerConsent | null, signal: AbortSignal): Promise<void> {
    const { control, transitions } = this.parts;
    signal.throwIfAborted();
    if (transitions.error !== null) {
      if (!consent) throw new Error(transitions.error);
      this.refuseIfWithdrawn(consent);
      await control.command('reset');
    }
    signal.throwIfAborted();
    if (transitions.state !== 'configured') await control.command('configure');
  }

  async powerUp(consent: PowerConsent, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.refuseIfWithdrawn(consent);
    await this.parts.control.command('ramp-up');
  }

  private consentAsOfNow(): PowerConsent {
    return { rampDowns: this.parts.control.rampDowns, failures: this.parts.transitions.failures };
  }

  private refuseIfWithdrawn({ rampDowns, failures }: PowerConsent): void {
    const { control, transitions } = this.parts;
    if (failures !== transitions.failures) throw new Error(transitions.error ?? 'A command has failed meanwhile.');
    if (rampDowns === control.rampDowns) return;
    throw new Error('Somebody has ramped down since it was asked for, so nothing was switched on.');
  }
}
