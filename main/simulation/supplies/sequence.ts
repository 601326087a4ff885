/** Levels that an instrument steps through by itself, round and round until it is stopped. */
export class Sequence {
  private timer: NodeJS.Timeout | undefined;

  get isRunning(): boolean {
    return this.timer !== undefined;
  }

  start(points: { levelV: number; dwellS: number }[], apply: (levelV: number) => void): void {
    const step = (index: number): void => {
      const { levelV, dwellS } = points[index % points.length];
      this.timer = setTimeout(() => step(index + 1), 1000 * dwellS).unref();
      apply(levelV);
    };
    this.stop();
    if (points.length > 0) step(0);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
