const MAX_TRIES = 3;
const WINDOW_MS = 5 * 60_000;

/** What crashes again and again is not restarted for ever: after three times in five minutes, a person decides. */
export class RetryLimit {
  private triesMs: number[] = [];

  allows(nowMs: number): boolean {
    this.triesMs = this.triesMs.filter((atMs) => nowMs - atMs < WINDOW_MS);
    return this.triesMs.length < MAX_TRIES && this.triesMs.push(nowMs) > 0;
  }
}
