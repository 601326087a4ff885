import { dacVoltageV, VOLTAGE_DACS } from '../../../common/setup/chip.js';
import type { AlarmCondition, ControlledValue, DeviceReport, Reading } from '../../../common/devices/devices.js';
import type { BoardState, PlaneState } from './board.js';
import { differences, type PlaneImage } from './plane-image.js';
import { RateMeter } from './rate-meter.js';

export interface PlaneView {
  image: PlaneImage;
  state: PlaneState;
  /** The image has been written. */
  isApplied: boolean;
  wasRestored: boolean;
  expectsPower: boolean;
}

/** Turns what was read from the board into values, rates and conditions. */
export class Reporter {
  private readonly meters = new Map<string, RateMeter>();

  constructor(
    private readonly device: string,
    private readonly linkErrorMask: number,
  ) {}

  /** After the board's counters may have started again. */
  forgetCounts(): void {
    this.meters.clear();
  }

  report(board: BoardState, planes: PlaneView[], expectedRun: number | undefined): Omit<DeviceReport, 'identity'> {
    const { device } = this;
    const rate = (about: Omit<Reading, 'unit' | 'value'>, count: number, counterMask?: number): Reading => {
      const meter = this.meters.get(about.path) ?? new RateMeter(counterMask);
      this.meters.set(about.path, meter);
      return { ...about, unit: 'Hz', value: meter.update(count, board.clockNs) };
    };
    const readings = [
      ...board.singles.map((count, tile) =>
        rate({ path: `${device}.singles_rate${tile}`, title: `Scintillator ${tile}`, role: 'singles-rate' }, count),
      ),
      rate({ path: `${device}.coincidence_rate`, title: 'Coincidences', role: 'coincidence-rate' }, board.coincidences),
    ];
    const conditions: AlarmCondition[] = [];
    const objections: string[] = [];
    for (const plane of planes) {
      const {
        image: { name },
        state,
      } = plane;
      const errors = rate(
        { path: `${name}.link_error_rate`, title: 'Link errors', planes: [name] },
        state.linkErrors,
        this.linkErrorMask,
      );
      const hits = rate({ path: `${name}.hit_rate`, title: 'Hit rate', role: 'hit-rate', planes: [name] }, state.hits);
      // What the board counts on a link without lock, as of a chip without power, is not hits.
      if (!state.isLocked) this.meters.delete(hits.path);
      readings.push(state.isLocked ? hits : { ...hits, value: null }, errors);
      const own = planeConditions(plane, errors.value ?? 0);
      for (const { severity, what, remedy } of own) if (severity === 'error') objections.push(`${what} ${remedy}`);
      if (state.isLocked || plane.expectsPower) conditions.push(...own.map((it) => ({ ...it, subject: name })));
    }
    if (expectedRun !== undefined && board.run !== expectedRun) {
      conditions.push({
        code: 'readout-stopped',
        subject: device,
        severity: 'error',
        what: `${device} no longer sends data for run ${expectedRun}: it lost power, or another program stopped it.`,
        remedy: 'Stop this run and start the next.',
      });
    }
    return { values: planes.flatMap(planeValues), readings, conditions, objections };
  }
}

function planeValues({ image, state, isApplied }: PlaneView): ControlledValue[] {
  const { name, chip, plane } = image;
  const applied = (value: number): number | null => (isApplied ? value : null);
  // Pixel settings are given as counts of pixels; the checksum vouches for each pixel.
  const pixels = (key: string, count: number): ControlledValue => ({
    path: `${name}.${key}`,
    unit: 'pixels',
    requested: count,
    applied: applied(count),
    readBack: state.pixelChecksum === image.pixelChecksum ? count : null,
  });
  return [
    ...VOLTAGE_DACS.map((key) => ({
      path: `${name}.${key}`,
      unit: 'V',
      requested: plane[`${key}V`],
      applied: applied(dacVoltageV(chip[key], image[key])),
      readBack: dacVoltageV(chip[key], state[key]),
      code: state[key],
    })),
    ...chip.dacs.map((dac, index) => ({
      path: `${name}.dacs.${dac.name}`,
      requested: image.dacs[index],
      applied: applied(image.dacs[index]),
      readBack: state.dacs[index],
      code: state.dacs[index],
    })),
    pixels('chip_mask', plane.chipMask.length),
    pixels('trims', image.trimmedPixels),
  ];
}

function planeConditions({ image, state, isApplied, wasRestored }: PlaneView, linkErrorsHz: number): AlarmCondition[] {
  const { name } = image;
  const conditions: AlarmCondition[] = [];
  const checkCable = "Check the sensor's low voltage and cable.";
  if (!state.isLocked) {
    conditions.push({
      code: 'link-unlocked',
      severity: 'error',
      what: `The link of ${name} is not locked.`,
      remedy: checkCable,
    });
  } else if (linkErrorsHz > 0) {
    const what = `The link of ${name} has ${linkErrorsHz.toPrecision(2)} errors a second.`;
    conditions.push({ code: 'link-errors', severity: 'warning', what, remedy: checkCable });
  }
  const wrong = isApplied ? differences(image, state) : [];
  if (wrong.length > 0) {
    const what = `${name} does not hold its ${wrong.join(', ')}, although they were written again.`;
    conditions.push({ code: 'settings-lost', severity: 'error', what, remedy: checkCable });
  } else if (wasRestored) {
    conditions.push({
      code: 'settings-restored',
      severity: 'warning',
      what: `${name} had lost settings, as after a power cut. They are restored, with its mask and trims.`,
      remedy: "Check the sensor's low voltage, and distrust its data from just before this alarm.",
    });
  }
  return conditions;
}
