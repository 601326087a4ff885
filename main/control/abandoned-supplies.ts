import type { AlarmCondition, DeviceStatus } from '../../common/devices/devices.js';
import type { DeviceSetup, Setup } from '../../common/setup/setup.js';
import { needsEmulators } from './detector.js';

/** Above what an output reads when it is off. */
const MIN_ON_V = 0.5;

interface AbandonedOutput {
  device: DeviceSetup;
  /** `voltage`, or `voltage2` for a channel. */
  key: string;
  condition: AlarmCondition;
}

function controls(setup: Setup, { device, key }: AbandonedOutput): boolean {
  const isSame = ({ settings }: DeviceSetup): boolean =>
    settings.host === device.settings.host &&
    settings.port === device.settings.port &&
    settings[`${key}V`] !== undefined;
  return !needsEmulators(setup) && setup.devices.some(isSame);
}

/**
 * Outputs that were on when the setup ceased to name them. No ramp-down reaches them, and the bar shows other voltages.
 * The change is not refused, since a wrong address may have led to somebody else's supply.
 */
export class AbandonedSupplies {
  private outputs: AbandonedOutput[] = [];

  get alarmConditions(): AlarmCondition[] {
    return this.outputs.map(({ condition }) => condition);
  }

  /** `statuses` are those of the devices of `before`. */
  note(before: Setup, after: Setup, statuses: readonly DeviceStatus[]): void {
    const devices = needsEmulators(before) ? [] : before.devices;
    const outputs = devices.flatMap((device) =>
      (statuses.find(({ name }) => name === device.name)?.values ?? []).flatMap(({ path, readBack }) => {
        const key = /\.(voltage\d?)$/.exec(path)?.[1];
        if (key === undefined || (typeof readBack === 'number' && Math.abs(readBack) < MIN_ON_V)) return [];
        // An output that is on gives no reading while its instrument is in an unsafe state.
        const level = typeof readBack === 'number' ? `${readBack.toFixed(1)} V` : 'an unknown voltage';
        const condition: AlarmCondition = {
          code: 'supply-left-on',
          subject: path,
          severity: 'warning',
          what: `${path} of ${before.name} was left at ${level}, and Ramp down no longer reaches it.`,
          remedy: 'Before anybody touches the sensors, revert to that setup and ramp down.',
        };
        return { device, key, condition };
      }),
    );
    this.outputs = [...this.outputs, ...outputs].filter((output) => !controls(after, output));
  }
}
