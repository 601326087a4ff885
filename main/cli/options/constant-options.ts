import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { GivenConstants } from '../../../common/review/given-constants.js';
import { withCalibrationPath } from '../../formats/calibration/calibration-choice.js';
import { repeated } from './quantity-option.js';

export interface ConstantOptions {
  region?: string[];
  calibration?: string[];
  eta?: boolean;
}

/** The flags that give or learn a DUT's constants. */
export const addConstantOptions = (command: Command): Command =>
  command
    .option(
      '--region <[plane:]name=columns,rows>',
      'a part of a DUT with results of its own, such as left=0-19,0-31; may be repeated',
      repeated,
    )
    .option(
      '--calibration <[plane=]file>',
      'turn ToT into electrons, by a table of pixels or by gain=60,offset=800; may be repeated',
      repeated,
    )
    .option('--eta', "learn the DUTs' η correction from these data first, after any alignment");

export const requireOption = (): Option =>
  new Option('--require <plane>', 'count at the DUTs only tracks that are matched on this timing reference');

/** Paths are made absolute, since the engine may be another process, in another directory. */
export const givenConstantsOf = ({ region, calibration }: ConstantOptions): GivenConstants => ({
  regions: region,
  calibrations: calibration?.map((text) => withCalibrationPath(text, (path) => resolve(path))),
});
