import { z } from 'zod';

/** Takes control over from another client in the same step. */
export const force = z.boolean().default(false);

export const clientNameSchema = z.string().trim().min(1).max(100);

export const changesSchema = z.array(z.strictObject({ path: z.string().min(1), value: z.string() })).max(10_000);
