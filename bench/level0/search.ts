import type { Outcome } from './trial.js';

/** The last is about one event in every tick of the boards' clock. */
export const RATE_STEPS_HZ = [1e4, 1e5, 1e6, 2e6, 5e6, 1e7, 2e7, 4e7];
/** Bisection ends when the rates that were kept and missed are this close. */
const CLOSE_RATIO = 1.15;

export interface SearchResult {
  /** Null if not even the lowest rate was kept. */
  highestRateHz: number | null;
  /** The lowest rate that was missed, and who missed it; null if every rate was kept. */
  limit: { rateHz: number; by: Exclude<Outcome, 'kept'> } | null;
}

/** Steps the rate up until it is missed, and then bisects. A rate at which the emulator was late gets a second run. */
export async function searchRate(tryRate: (rateHz: number) => Promise<Outcome>): Promise<SearchResult> {
  const result: SearchResult = { highestRateHz: null, limit: null };
  const probe = async (rateHz: number): Promise<void> => {
    let outcome = await tryRate(rateHz);
    if (outcome === 'emulator' || outcome === 'both') outcome = await tryRate(rateHz);
    if (outcome === 'kept') result.highestRateHz = rateHz;
    else result.limit = { rateHz, by: outcome };
  };
  for (const rateHz of RATE_STEPS_HZ) if (!result.limit) await probe(rateHz);
  while (result.highestRateHz && result.limit && result.limit.rateHz > CLOSE_RATIO * result.highestRateHz) {
    await probe(Number(Math.sqrt(result.highestRateHz * result.limit.rateHz).toPrecision(2)));
  }
  return result;
}
