import type { DeviceReport } from '../../../common/devices/devices.js';
import type { Setup } from '../../../common/setup/setup.js';
import { type ScpiClient, ScpiRefusal } from '../../protocols/scpi/client.js';
import type { Device } from '../device.js';
import { OutputControl } from './output-control.js';
import { reportOutput, type SupplyRole } from './output-report.js';
import type { Output, OutputPlan } from './output.js';

export interface SupplyParts {
  name: string;
  role: SupplyRole;
  client: ScpiClient;
  /** Runs once the instrument has said who it is. */
  introduce?(): Promise<void>;
  outputFor(suffix: string): Output;
  /** The outputs in use, in the order in which they come up. */
  plansOf(setup: Setup): OutputPlan[];
  /** Throws an `InputError` if the setup asks for something unsafe. */
  refuseUnsafe(setup: Setup): void;
}

/** A supply with any number of outputs. */
export class Supply implements Device {
  private identity: string | null = null;
  private controls: OutputControl[];

  constructor(
    private readonly parts: SupplyParts,
    private setup: Setup,
  ) {
    this.controls = parts.plansOf(setup).map((plan) => this.controlFor(plan));
  }

  async connect(): Promise<void> {
    await this.disconnect();
    this.identity = await this.parts.client.connect();
    await this.parts.introduce?.();
    await this.poll();
  }

  async poll(): Promise<DeviceReport> {
    const { name, role, client } = this.parts;
    if (this.controls.length === 0) await client.exclusively((session) => session.query('*OPC?'));
    const reports = [];
    for (const control of this.controls) reports.push(reportOutput(name, role, control, await control.watch()));
    return {
      identity: this.identity,
      values: reports.flatMap((report) => report.values),
      readings: reports.flatMap((report) => report.readings),
      conditions: reports.flatMap((report) => report.conditions),
      objections: reports.flatMap((report) => report.objections),
      ramp: reports.find((report) => report.ramp)?.ramp,
    };
  }

  async configure(setup: Setup): Promise<void> {
    await this.adopt(setup);
    await this.protect();
  }

  async apply(setup: Setup): Promise<void> {
    const moved = await this.adopt(setup);
    await this.protect();
    for (const control of moved) await control.follow();
  }

  /** A refused setting shows in the report. Failing on it would keep the link down, and a ramp-down with it. */
  verify(): Promise<boolean> {
    return this.protect().catch((error: unknown) => {
      if (error instanceof ScpiRefusal) return true;
      throw error;
    });
  }

  async powerUp(signal: AbortSignal): Promise<void> {
    this.parts.refuseUnsafe(this.setup);
    for (const control of this.controls) await control.powerUp(signal);
  }

  async powerDown(signal: AbortSignal): Promise<void> {
    for (const control of this.controls.toReversed()) await control.powerDown(signal);
  }

  async disconnect(): Promise<void> {
    const released = this.controls.map((control) => control.release());
    this.parts.client.close();
    await Promise.all(released);
  }

  /** Takes the setup's plans. Returns the outputs whose working point has changed, at rest. */
  private async adopt(setup: Setup): Promise<OutputControl[]> {
    this.parts.refuseUnsafe(setup);
    const plans = this.parts.plansOf(setup);
    const moved: OutputControl[] = [];
    for (const control of this.controls) {
      const plan = plans.find(({ suffix }) => suffix === control.plan.suffix);
      if (plan?.voltageV !== control.plan.voltageV) {
        await control.hold();
        if (plan) moved.push(control);
      }
      control.plan = plan ?? control.plan;
    }
    this.controls = plans.map((plan) => this.controls.find((known) => known.plan === plan) ?? this.controlFor(plan));
    this.setup = setup;
    return moved;
  }

  /** True if any setting was not as planned. */
  private async protect(): Promise<boolean> {
    this.parts.refuseUnsafe(this.setup);
    let wasLost = false;
    for (const control of this.controls) if (await control.protect()) wasLost = true;
    return wasLost;
  }

  private controlFor(plan: OutputPlan): OutputControl {
    return new OutputControl(this.parts.outputFor(plan.suffix), plan, this.parts.role === 'hv');
  }
}
