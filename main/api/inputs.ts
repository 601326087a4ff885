import { z } from 'zod';

/** Whether a scan or a tuning may clear an error and switch the supplies on. */
export const powerUp = z.boolean().optional();

/** Takes control over from another client in the same step. */
export const force = z.boolean().default(false);

export const clientNameSchema = z.string().trim().min(1).max(100);

export const changesSchema = z.array(z.strictObject({ path: z.string().min(1), value: z.string() })).max(10_000);
