const FINE_CLOCK_NS = 200;

/** How often each input of a trigger unit fired, and how late against the first that fired with it. */
export class TriggerTally {
  private triggers = 0;
  private readonly inputs: { fired: number; timed: number; lagSumNs: number }[] = [];

  add(inputTimesNs: (number | null)[]): void {
    this.triggers++;
    let firstNs: number | undefined;
    inputTimesNs.forEach((timeNs, index) => {
      const input = (this.inputs[index] ??= { fired: 0, timed: 0, lagSumNs: 0 });
      if (timeNs === null) return;
      input.fired++;
      if (Number.isNaN(timeNs)) return;
      if (firstNs !== undefined) {
        input.timed++;
        input.lagSumNs += ((timeNs - firstNs + 1.5 * FINE_CLOCK_NS) % FINE_CLOCK_NS) - FINE_CLOCK_NS / 2;
      }
      firstNs ??= timeNs;
    });
  }

  notes(): string[] {
    if (this.triggers === 0) return [];
    const inputs = this.inputs.flatMap(({ fired, timed, lagSumNs }, index) => {
      const lag = timed > 0 ? ` (${(lagSumNs / timed).toFixed(1)} ns after the first)` : '';
      return fired > 0 ? `; input ${index} fired in ${fired}${lag}` : [];
    });
    return [`The TLU gave ${this.triggers} triggers${inputs.join('')}.`];
  }
}
