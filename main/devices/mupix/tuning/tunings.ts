import type { RequestOf } from '../../../../common/procedures/tuning.js';
import type { PlaneSetup } from '../../../../common/setup/setup.js';
import { InputError } from '../../../../common/text/errors.js';
import type { DeviceTunings, TuningCheck, TuningSession } from '../../tuning.js';
import { measureNoise } from './noise-scan.js';
import { measureSCurves } from './s-curves.js';
import { measureTiming } from './timing-in.js';
import { strengthDacOf, Trimming } from './trimming.js';

function checkSCurves({ fromV, toV, column, row, ...request }: RequestOf<'s-curves'>, check: TuningCheck): PlaneSetup {
  const plane = check.plane(request.plane);
  const [{ name }, chip] = [plane.geometry, check.setup.chips[plane.chip]];
  if ((fromV ?? toV) !== undefined && !((fromV ?? NaN) < (toV ?? NaN))) {
    throw new InputError('from, to', 'this is no range', 'Give both, the lower as from, or neither');
  }
  for (const endV of [fromV, toV]) {
    if (endV !== undefined) check.refuseIfInvalid({ path: `${name}.injection`, value: `${endV}V` });
  }
  if ((column ?? row) !== undefined && !((column ?? NaN) < chip.columns && (row ?? NaN) < chip.rows)) {
    const remedy = `Give a column below ${chip.columns} and a row below ${chip.rows}, or neither`;
    throw new InputError('column, row', `${name} has no such pixel`, remedy);
  }
  return plane;
}

function checkTrimming(request: RequestOf<'trim'>, check: TuningCheck): PlaneSetup {
  const plane = check.plane(request.plane);
  const [{ name }, chip] = [plane.geometry, check.setup.chips[plane.chip]];
  const dac = strengthDacOf(chip);
  if (!dac || chip.trimBits === 0) {
    const problem = `${chip.title} has no trims, or no DAC for their strength`;
    throw new InputError(name, problem, 'Declare both in its chip file');
  }
  if (request.thresholdV !== undefined && request.noiseHz !== undefined) {
    throw new InputError('threshold, noise', 'these are two targets', 'Give one of them');
  }
  if ((request.thresholdV ?? 0) >= chip.injection.maxV) {
    throw new InputError('threshold', 'the injection does not reach it', `Give less than ${chip.injection.maxV}V`);
  }
  const path = `${name}.dacs.${dac.name}`;
  if (request.strength !== undefined) check.refuseIfInvalid({ path, value: String(request.strength) });
  check.refuseIfLocked({ path, value: plane.dacs[dac.name] === 0 ? '1' : '0' });
  return plane;
}

async function powerUpWithoutBeam(session: TuningSession): Promise<void> {
  await session.prepareWithoutBeam();
  await session.powerUp();
}

export const MUPIX_TUNINGS: DeviceTunings = {
  noise: {
    check: (request, check) => check.plane(request.plane),
    async measure({ durationS }, session) {
      await powerUpWithoutBeam(session);
      session.begin('Measuring', 1);
      return measureNoise(session, durationS);
    },
  },
  's-curves': {
    check: checkSCurves,
    async measure(request, session) {
      await powerUpWithoutBeam(session);
      session.begin('Measuring', 1);
      return measureSCurves(session, request);
    },
  },
  trim: {
    check: checkTrimming,
    async measure(request, session) {
      await powerUpWithoutBeam(session);
      return new Trimming(session, request).run();
    },
  },
  timing: {
    check: () => null,
    async measure({ durationS }, session) {
      await session.powerUp();
      session.begin('Measuring', 1);
      return measureTiming(session, durationS);
    },
  },
};
