import type { Terminals } from '../../devices/supplies/settings.js';
import { type Command, ScpiInterpreter } from '../../protocols/scpi/interpreter.js';
import { ScpiServer } from '../../protocols/scpi/server.js';
import { EmulatedOutput } from './emulated-output.js';
import { commands2400 } from './keithley-2400-commands.js';
import { commands2450 } from './keithley-2450-commands.js';
import type { Load } from './loads.js';
import { type KeithleyKind, SourceMeter } from './source-meter.js';

export interface KeithleyOptions {
  kind: KeithleyKind;
  load: Load;
  /** The 2450's command set. In TSP it only says who it is. */
  language?: 'SCPI' | 'SCPI2400' | 'TSP';
  /** Where the load is plugged in. The instrument wakes up on its front terminals. */
  wiredTo?: Terminals;
}

/** A Keithley 2450 in any of its command sets, or a 2410 behind a serial bridge. */
export class KeithleyEmulator extends ScpiServer {
  readonly output: EmulatedOutput;
  private readonly meter: SourceMeter;
  private readonly interpreter: ScpiInterpreter;

  constructor({ kind, load, language = 'SCPI', wiredTo = 'front' }: KeithleyOptions) {
    super(kind === 'keithley-2410');
    this.output = new EmulatedOutput(load, { isOn: false, levelV: 0, complianceA: 105e-6 }, 1e3);
    this.meter = new SourceMeter(kind, this.output, wiredTo === 'front' ? 'FRON' : 'REAR');
    const languageQuery: Command = { header: '*LANG', query: () => language };
    const commandSets = { SCPI: commands2450(this.meter), SCPI2400: commands2400(this.meter), TSP: [] };
    this.interpreter =
      kind === 'keithley-2410'
        ? new ScpiInterpreter('KEITHLEY INSTRUMENTS INC.,MODEL 2410,EMULATED,C34', commandSets.SCPI2400)
        : new ScpiInterpreter('KEITHLEY INSTRUMENTS,MODEL 2450,EMULATED,1.7', [
            languageQuery,
            ...commandSets[language],
          ]);
  }

  powerCycle(): void {
    this.dropClients();
    this.run('*RST;*CLS');
  }

  /** Open to tests, which leave the instrument in some state with it. */
  run(line: string): string | undefined {
    return this.interpreter.run(line);
  }

  override close(): Promise<void> {
    this.meter.triggerModel.stop();
    return super.close();
  }
}
