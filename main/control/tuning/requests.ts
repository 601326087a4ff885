import { InputError } from '../../../common/text/errors.js';
import type { PlaneSetup, Setup } from '../../../common/setup/setup.js';
import type { TuningRequest, TuningResult } from '../../../common/procedures/tuning.js';
import { MUPIX_READOUT_KIND } from '../../devices/mupix/settings.js';
import { withParameter } from '../../setup/parameters.js';
import { planeNamed } from '../../setup/plane-named.js';
import type { SetupControl } from '../setup-control.js';
import { measureIvCurve, planIvCurve } from './iv-curve.js';
import { measureNoise } from './noise-scan.js';
import { measureSCurves } from './s-curves.js';
import type { Session } from './session.js';
import { measureTiming } from './timing-in.js';
import { strengthDacOf, Trimming } from './trimming.js';

/** Refuses what would fail halfway. Returns the plane that the request is about. */
export function checkRequest(setup: Setup, request: TuningRequest, guard: SetupControl['guard']): PlaneSetup | null {
  if (request.kind === 'iv') return (planIvCurve(setup, request), null);
  if (!setup.devices.some(({ kind }) => kind === MUPIX_READOUT_KIND)) {
    throw new InputError(setup.name, `this tuning needs a ${MUPIX_READOUT_KIND}`, 'Open a setup that has one');
  }
  if (request.kind === 'timing') return null;
  const usual = setup.planes.find(({ geometry }) => geometry.isDut) ?? setup.planes[0];
  const plane = request.plane === undefined ? usual : planeNamed(setup, request.plane);
  const [{ name }, chip] = [plane.geometry, setup.chips[plane.chip]];
  if (request.kind === 's-curves') {
    const { fromV, toV, column, row } = request;
    if ((fromV ?? toV) !== undefined && !((fromV ?? NaN) < (toV ?? NaN))) {
      throw new InputError('from, to', 'this is no range', 'Give both, the lower as from, or neither');
    }
    for (const endV of [fromV, toV]) if (endV !== undefined) withParameter(setup, `${name}.injection`, `${endV}V`);
    if ((column ?? row) !== undefined && !((column ?? NaN) < chip.columns && (row ?? NaN) < chip.rows)) {
      const remedy = `Give a column below ${chip.columns} and a row below ${chip.rows}, or neither`;
      throw new InputError('column, row', `${name} has no such pixel`, remedy);
    }
  }
  if (request.kind === 'trim') {
    const dac = strengthDacOf(chip);
    if (!dac || chip.trimBits === 0) {
      throw new InputError(
        name,
        `${chip.title} has no trims, or no DAC for their strength`,
        'Declare both in its chip file',
      );
    }
    if (request.thresholdV !== undefined && request.noiseHz !== undefined) {
      throw new InputError('threshold, noise', 'these are two targets', 'Give one of them');
    }
    if ((request.thresholdV ?? 0) >= chip.injection.maxV) {
      throw new InputError('threshold', 'the injection does not reach it', `Give less than ${chip.injection.maxV}V`);
    }
    const path = `${name}.dacs.${dac.name}`;
    if (request.strength !== undefined) withParameter(setup, path, String(request.strength));
    guard(setup, withParameter(setup, path, plane.dacs[dac.name] === 0 ? '1' : '0'));
  }
  return plane;
}

export async function measure(session: Session): Promise<TuningResult> {
  const { request } = session.tuning;
  if (request.kind === 'iv') return measureIvCurve(session, request);
  await (request.kind === 'timing' ? session.powerUp() : session.prepareWithoutBeam());
  if (request.kind === 'trim') return new Trimming(session, request).run();
  session.begin('Measuring', 1);
  if (request.kind === 'timing') return measureTiming(session, request.durationS);
  return request.kind === 'noise' ? measureNoise(session, request.durationS) : measureSCurves(session, request);
}
