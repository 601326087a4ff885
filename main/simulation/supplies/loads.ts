/** The current in amperes that is drawn at a voltage. It has the voltage's sign, and grows with it. */
export type Load = (voltageV: number) => number;

export interface SensorModel {
  /** The sign of reverse bias. */
  polarity: 1 | -1;
  /** Magnitude. */
  breakdownV: number;
  /** At 20 degC, just short of breakdown. */
  leakageA: number;
  temperatureDegC: number;
}

/** Illustrative, for a MuPix7. */
const DEFAULT_SENSOR: SensorModel = { polarity: -1, breakdownV: 93, leakageA: 50e-9, temperatureDegC: 20 };
const SILICON_EFFECTIVE_GAP_EV = 1.21;
const BOLTZMANN_EV_PER_K = 8.617333e-5;
const REFERENCE_K = 293.15;
const AVALANCHE_SCALE_V = 0.8;
const FORWARD_DROP_V = 0.6;
const FORWARD_OHM = 1e4;

/** A diode whose leakage follows the depleted depth and the temperature. `model` is asked at each measurement. */
export function sensorLoad(model: () => Partial<SensorModel> = () => ({})): Load {
  return (voltageV) => {
    const { polarity, breakdownV, leakageA, temperatureDegC } = { ...DEFAULT_SENSOR, ...model() };
    const reverseV = voltageV * polarity;
    if (reverseV <= 0) return (Math.sign(voltageV) * Math.max(0, -reverseV - FORWARD_DROP_V)) / FORWARD_OHM;
    const kelvin = temperatureDegC + 273.15;
    const activation = (SILICON_EFFECTIVE_GAP_EV / (2 * BOLTZMANN_EV_PER_K)) * (1 / REFERENCE_K - 1 / kelvin);
    const bulkA = leakageA * Math.sqrt(reverseV / breakdownV) * (kelvin / REFERENCE_K) ** 2 * Math.exp(activation);
    return polarity * bulkA * (1 + Math.exp((reverseV - breakdownV) / AVALANCHE_SCALE_V));
  };
}

export function resistorLoad(ohm: number): Load {
  return (voltageV) => voltageV / ohm;
}

/** Several loads on one output. */
export function parallelLoad(loads: Load[]): Load {
  return (voltageV) => loads.reduce((sumA, load) => sumA + load(voltageV), 0);
}
