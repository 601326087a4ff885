import { ScpiClient } from '../../protocols/scpi/client.js';
import type { DeviceKind } from '../device.js';
import { Hmp4040Output } from './hmp4040-output.js';
import { ivCurve } from './iv-curve.js';
import { KeithleyOutput } from './keithley-output.js';
import { checkBias, checkLowVoltage, suppliedPlanes } from './limits.js';
import { ownSetup, refuse } from './own-setup.js';
import { keithleySchema, LV_CHANNELS, lowVoltageSchema } from './settings.js';
import { Supply } from './supply.js';

/** Chips have their low voltage for as long as they are biased. */
const [LV_ORDER, HV_ORDER] = [10, 20];

function keithley(model: '2450' | '2410', title: string, instrumentMaxV: number): DeviceKind<typeof keithleySchema> {
  return {
    kind: `keithley-${model}`,
    title,
    schema: keithleySchema,
    order: HV_ORDER,
    emulator: 'main/simulation/supplies/bias-supply.js',
    check: (device, setup) => checkBias(device, setup, instrumentMaxV),
    tunings: { iv: ivCurve },
    create(device, firstSetup) {
      const terminator = model === '2410' ? '\r\n' : '\n';
      const client = new ScpiClient({ ...device.settings, model: `MODEL ${model}`, terminator });
      const output = new KeithleyOutput(client, model);
      return new Supply(
        {
          name: device.name,
          role: 'hv',
          client,
          introduce: model === '2450' ? () => output.detectCommandSet() : undefined,
          outputFor: () => output,
          refuseUnsafe: (setup) => refuse(device.name, checkBias(ownSetup(device, setup), setup, instrumentMaxV)),
          plansOf(setup) {
            const { settings } = ownSetup(device, setup);
            const planes = suppliedPlanes(settings.planes, setup);
            const maxV = Math.min(instrumentMaxV, ...planes.map(({ maxBiasV }) => maxBiasV));
            return [{ ...settings, suffix: '', maxV, planes: planes.map(({ geometry }) => geometry.name) }];
          },
        },
        firstSetup,
      );
    },
  };
}

const hmp4040: DeviceKind<typeof lowVoltageSchema> = {
  kind: 'hmp4040',
  title: 'Rohde & Schwarz HMP4040 low-voltage supply',
  schema: lowVoltageSchema,
  order: LV_ORDER,
  emulator: 'main/simulation/supplies/low-voltage-supply.js',
  check: checkLowVoltage,
  create(device, firstSetup) {
    const client = new ScpiClient({ ...device.settings, model: 'HMP4040' });
    return new Supply(
      {
        name: device.name,
        role: 'lv',
        client,
        outputFor: (suffix) => new Hmp4040Output(client, Number(suffix)),
        refuseUnsafe: (setup) => refuse(device.name, checkLowVoltage(ownSetup(device, setup), setup)),
        plansOf(setup) {
          const { settings } = ownSetup(device, setup);
          const planes = suppliedPlanes(settings.planes, setup).map(({ geometry }) => geometry.name);
          return LV_CHANNELS.flatMap((channel) => {
            const [voltageV, complianceA] = [settings[`voltage${channel}V`], settings[`compliance${channel}A`]];
            if (voltageV === undefined) return [];
            return { ...settings, suffix: String(channel), voltageV, complianceA, maxV: settings.maxVoltageV, planes };
          });
        },
      },
      firstSetup,
    );
  },
};

export const SUPPLY_KINDS: DeviceKind[] = [
  keithley('2450', 'Keithley 2450 bias supply', 210),
  keithley('2410', 'Keithley 2410 bias supply, through a serial-to-TCP bridge', 1100),
  hmp4040,
];
