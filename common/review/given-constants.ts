import { z } from 'zod';

const typed = z.array(z.string().min(1).max(65_536)).max(100).optional();

/** Constants of pixel planes that a request adds to those of its geometry. */
export const givenConstantsSchema = z.strictObject({
  /** Each as `--region` takes it: `dut:left=0-19,*`. */
  regions: typed,
  /** Each as `--calibration` takes it: `dut=/data/gain.csv`, `dut=gain=60,offset=800` or `dut=none`. */
  calibrations: typed,
});
export type GivenConstants = z.output<typeof givenConstantsSchema>;
