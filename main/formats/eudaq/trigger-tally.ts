const FINE_CLOCK_NS = 200;

/** Plain data, which a thread can send. */
export interface TriggerCounts {
  triggers: number;
  inputs: { fired: number; timed: number; lagSumNs: number }[];
}

/** How often each input of a trigger unit fired, and how late against the first that fired with it. */
export class TriggerTally implements TriggerCounts {
  triggers = 0;
  readonly inputs: TriggerCounts['inputs'] = [];

  add(inputTimesNs: (number | null)[]): void {
    this.triggers++;
    let firstNs = NaN;
    for (let index = 0; index < inputTimesNs.length; index++) {
      const input = this.inputAt(index);
      const timeNs = inputTimesNs[index];
      if (timeNs === null) continue;
      input.fired++;
      if (Number.isNaN(firstNs)) firstNs = timeNs;
      else if (!Number.isNaN(timeNs)) {
        input.timed++;
        input.lagSumNs += ((timeNs - firstNs + 1.5 * FINE_CLOCK_NS) % FINE_CLOCK_NS) - FINE_CLOCK_NS / 2;
      }
    }
  }

  merge({ triggers, inputs }: TriggerCounts): void {
    this.triggers += triggers;
    inputs.forEach(({ fired, timed, lagSumNs }, index) => {
      const input = this.inputAt(index);
      input.fired += fired;
      input.timed += timed;
      input.lagSumNs += lagSumNs;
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

  private inputAt(index: number): TriggerCounts['inputs'][number] {
    return (this.inputs[index] ??= { fired: 0, timed: 0, lagSumNs: 0 });
  }
}
