import { Thread } from '../../runtime/thread.js';
import { type Command, CommandError, numberArgument, ScpiInterpreter } from '../../protocols/scpi/interpreter.js';
import { ScpiServer } from '../../protocols/scpi/server.js';
import type { DecisionMeter, MeterRun } from './decision-meter.js';
import type { SourceBank } from './source-bank.js';

const REPORT_PERIOD_MS = 100;
/** SCPI's "not a number". */
const NO_VALUE = '9.91E37';

const listOf = (values: (number | null)[]): string => values.map((value) => value ?? NO_VALUE).join();

class ControlPort extends ScpiServer {
  private readonly interpreter: ScpiInterpreter;

  constructor(model: string, commands: Command[]) {
    super();
    this.interpreter = new ScpiInterpreter(`Beamdesk,${model},EMULATED,1`, commands);
  }

  protected run(line: string): string | undefined {
    return this.interpreter.run(line);
  }
}

export function sourcePort(bank: SourceBank, source: number, model: string): ScpiServer {
  const start = ([run, port]: string[]): void => {
    if (bank.isRunning) throw new CommandError('-221');
    bank.start(source, numberArgument(run, 0, 2 ** 32 - 1), numberArgument(port, 1, 65_535));
  };
  return new ControlPort(model, [
    { header: ':RUN:STARt', set: start },
    { header: ':RUN:STOP', set: () => bank.stop() },
    { header: ':RUN:STATe', query: () => String(Number(bank.isRunning)) },
    { header: ':RUN:SENT', query: () => String(bank.count(source, 'packets')) },
    { header: ':RUN:RATE', query: () => bank.rateHz.toFixed(1) },
    { header: ':RUN:LAG', query: () => listOf(bank.lag(source)) },
  ]);
}

/** Takes decisions on a UDP port, and tells of them on the TCP port of the same number. */
export class TriggerProcessorEmulator extends ControlPort {
  private readonly meter = new Thread<DecisionMeter>('main/simulation/sources/decision-meter.worker.js');
  private readonly timer: NodeJS.Timeout;

  constructor() {
    let report: (number | null)[] = [null];
    super('Trigger processor', [{ header: ':DECisions', query: () => listOf(report) }]);
    const refresh = async (): Promise<void> => void (report = await this.meter.call('report').catch(() => report));
    this.timer = setInterval(() => void refresh(), REPORT_PERIOD_MS);
  }

  override async listen(port: number = 0): Promise<number> {
    return this.meter.call('listen', await super.listen(port));
  }

  start(run: MeterRun): void {
    this.meter.call('start', run).catch(() => undefined);
  }

  override async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all([super.close(), this.meter.terminate()]);
  }
}
