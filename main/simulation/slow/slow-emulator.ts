import { ScpiInterpreter } from '../../protocols/scpi/interpreter.js';
import { ScpiServer } from '../../protocols/scpi/server.js';

export interface SlowOptions {
  /** The device's settings, of any slow kind: the emulator is the instrument that they describe. */
  settings: { query: string; identity?: string; field?: number; scale?: number; offset?: number };
  /** The true value in the reading's unit, or null for a broken probe. */
  value: () => number | null;
}

/** An instrument that answers one query with a number. */
export class SlowEmulator extends ScpiServer {
  private readonly interpreter: ScpiInterpreter;

  constructor({ settings, value }: SlowOptions) {
    super();
    const { query, identity = '', field = 1, scale = 1, offset = 0 } = settings;
    const answer = (): string => {
      const now = value();
      return '0,'.repeat(field - 1) + (now === null ? 9.91e37 : (now - offset) / scale).toExponential(6);
    };
    const header = `:${query.slice(0, query.indexOf('?')).replace(/^:/, '')}`;
    this.interpreter = new ScpiInterpreter(`Beamdesk,${identity || 'Gauge'},EMULATED,1`, [{ header, query: answer }]);
  }

  powerCycle(): void {
    this.dropClients();
    this.run('*CLS');
  }

  protected run(line: string): string | undefined {
    return this.interpreter.run(line);
  }
}
