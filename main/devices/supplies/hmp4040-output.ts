import { type ScpiClient, ScpiRefusal, type ScpiSession } from '../../protocols/scpi/client.js';
import { parseNumber, parseSetting, parseSwitch } from '../../protocols/scpi/values.js';
import { describeV } from './describe.js';
import type { Output, OutputPlan, OutputState } from './output.js';
import { LV_CHANNELS } from './settings.js';

const CONSTANT_CURRENT_BIT = 1;
/** The overvoltage protection switches a channel off, so it stays clear of the voltage's ripple. */
const PROTECTION_MARGIN_V = 0.1;

const isSet = async (session: ScpiSession, query: string): Promise<boolean> => parseSwitch(await session.query(query));

/** The protection for a channel that may be set to `voltageV`, in the instrument's steps. */
const protectionFor = (voltageV: number): number => Number((voltageV + PROTECTION_MARGIN_V).toFixed(2));

/**
 * One channel of an HMP4040. It is on if it is activated (`OUTP:SEL`) and the general output (`OUTP:GEN`), which all
 * channels share, is on. `OUTP:STAT` is never used, since it mixes the two. Which channel a command goes to is shared
 * with other clients, so every step says so itself.
 */
export class Hmp4040Output implements Output {
  readonly resolutionV = 0.001;

  constructor(
    private readonly client: ScpiClient,
    private readonly channel: number,
  ) {}

  read(plan: OutputPlan): Promise<OutputState> {
    return this.addressed(async (session) => {
      const status = parseSetting(await session.query(`STAT:QUES:INST:ISUM${this.channel}:COND?`));
      const isOn = (await isSet(session, 'OUTP:SEL?')) && (await isSet(session, 'OUTP:GEN?'));
      return {
        isOn,
        levelV: parseSetting(await session.query('VOLT?')),
        complianceA: parseSetting(await session.query('CURR?')),
        measuredV: parseNumber(await session.query('MEAS:VOLT?')),
        currentA: parseNumber(await session.query('MEAS:CURR?')),
        isLimited: isOn && (status & CONSTANT_CURRENT_BIT) !== 0,
        ...(await (isOn ? checkProtection(session, plan) : findCut(session))),
      };
    });
  }

  /** A tighter protection is somebody's care for this channel's board, and is kept if the working point passes it. */
  mend({ voltageV, maxV }: OutputPlan): Promise<boolean> {
    return this.addressed(async (session) => {
      const [foundV, wantedV] = [parseSetting(await session.query('VOLT:PROT?')), protectionFor(maxV)];
      if (foundV > voltageV && foundV <= wantedV) return false;
      // Below the present level it would switch the channel off.
      if (parseSetting(await session.query('VOLT?')) > maxV) return false;
      if ((parseNumber(await session.query('MEAS:VOLT?')) ?? Infinity) >= wantedV) return false;
      await session.write(`VOLT:PROT ${wantedV}`);
      return true;
    });
  }

  async prepare(plan: OutputPlan): Promise<void> {
    await this.stopSequence();
    await this.mend(plan);
    await this.addressed(async (session) => {
      if (await isSet(session, 'VOLT:PROT:TRIP?')) await session.write('VOLT:PROT:CLE');
    });
  }

  /** No query tells whether a sequence runs, and a complaint that none does must not hold up a ramp-down. */
  async stopSequence(): Promise<void> {
    await this.addressed((session) => session.write(`ARB:STOP ${this.channel}`)).catch((error: unknown) => {
      if (!(error instanceof ScpiRefusal)) throw error;
    });
  }

  setCompliance(complianceA: number): Promise<void> {
    return this.addressed((session) => session.write(`CURR ${complianceA.toFixed(4)}`));
  }

  setLevel(levelV: number): Promise<void> {
    return this.addressed((session) => session.write(`VOLT ${levelV.toFixed(3)}`));
  }

  switchTo(isOn: boolean): Promise<void> {
    return this.addressed(async (session) => {
      const isGeneralOn = await isSet(session, 'OUTP:GEN?');
      await session.write(`OUTP:SEL ${Number(isOn)}`);
      if (!isOn || isGeneralOn) return;
      // Every other activated channel would come on too, at once and at whatever level was left in it.
      for (const other of LV_CHANNELS.filter((channel) => channel !== this.channel)) {
        await session.write(`INST:NSEL ${other}`);
        if (await isSet(session, 'OUTP:SEL?')) await session.write('OUTP:SEL 0');
      }
      await session.write('OUTP:GEN 1');
    });
  }

  private addressed<Result>(step: (session: ScpiSession) => Promise<Result>): Promise<Result> {
    return this.client.exclusively(async (session) => {
      await session.write(`INST:NSEL ${this.channel}`);
      return step(session);
    });
  }
}

async function checkProtection(session: ScpiSession, { voltageV }: OutputPlan): Promise<Partial<OutputState>> {
  const protectionV = parseSetting(await session.query('VOLT:PROT?'));
  if (protectionV > voltageV) return {};
  const problem = `would be switched off at ${describeV(protectionV)} by its overvoltage protection`;
  return { leftovers: { problems: [problem], areMendable: true } };
}

async function findCut(session: ScpiSession): Promise<Partial<OutputState>> {
  if (await isSet(session, 'VOLT:PROT:TRIP?')) return { cutBy: 'its overvoltage protection' };
  return (await isSet(session, 'FUSE:TRIP?')) ? { cutBy: 'its electronic fuse, or a fuse linked to it' } : {};
}
