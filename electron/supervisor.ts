import { AlarmChanges } from '../common/alarms/alarm-changes.js';
import { messageOf } from '../common/text/errors.js';
import { type ControlSnapshot, RESTING_STATES } from '../common/runs/run-control.js';
import type { EngineRequest, EngineState, RunningEngine } from './engine-process.js';
import { RetryLimit } from './retry-limit.js';

export interface Engines {
  start(request: EngineRequest): Promise<RunningEngine>;
  look(engine: RunningEngine): Promise<EngineState>;
  shutDown(engine: RunningEngine): Promise<void>;
}

export interface Question<Answer extends string> {
  message: string;
  detail: string;
  /** Enter gives the first, Escape the last. */
  answers: readonly Answer[];
}

/** What the supervisor needs of Electron. */
export interface Desktop {
  /** Points every window at this engine. */
  show(engine: RunningEngine): void;
  ask<Answer extends string>(question: Question<Answer>): Promise<Answer>;
  notify(title: string, body: string, isUrgent: boolean): void;
  keepAwake(isWanted: boolean): void;
  /** Undefined if the user chose none. */
  chooseCampaign(present: string | undefined): Promise<string | undefined>;
}

/** What the engine is doing that a person would not want to end by accident; null if nothing. */
function workIn({ state, run, procedure }: ControlSnapshot): string | null {
  if (run?.isActive) return `Run ${run.number} is being taken.`;
  if (procedure) return 'A scan or a tuning is under way.';
  return RESTING_STATES.includes(state) ? null : 'The detector is changing its state.';
}

/** The shell's decisions, free of Electron: what to tell, when to restart the engine, and whether to leave it. */
export class Supervisor {
  engine: RunningEngine | undefined;
  private work: string | null = null;
  private alarms = new AlarmChanges();
  private readonly restarts = new RetryLimit();
  /** False while the engine's absence is known, or intended. */
  private isExpected = false;

  constructor(
    private readonly engines: Engines,
    private readonly desktop: Desktop,
  ) {}

  async open(request: EngineRequest): Promise<void> {
    const engine = await this.engines.start(request);
    if (engine.campaign_folder !== this.engine?.campaign_folder) this.alarms = new AlarmChanges();
    [this.engine, this.isExpected] = [engine, true];
    this.desktop.show(engine);
  }

  /** There is no window yet, so no menu from which to leave a campaign that does not open. False: the user gives up. */
  async openFirst(request: EngineRequest): Promise<boolean> {
    for (let { campaign } = request; ;) {
      try {
        await this.open({ ...request, campaign });
        return true;
      } catch (error) {
        const answer = await this.desktop.ask({
          message: 'The campaign could not be opened.',
          detail: messageOf(error),
          answers: ['Try Again', 'Open Another…', 'Quit'],
        });
        if (answer === 'Quit') return false;
        if (answer === 'Open Another…') campaign = (await this.desktop.chooseCampaign(campaign)) ?? campaign;
      }
    }
  }

  /** Starts the campaign's engine unless it runs. */
  reopen(): Promise<void> {
    const { engine } = this;
    return this.open(engine ? { campaign: engine.campaign_folder, port: Number(new URL(engine.url).port) } : {});
  }

  /** Call it about once a second, each time after the last call has ended. */
  async check(): Promise<void> {
    const { engine } = this;
    if (!engine || !this.isExpected) return;
    const state = await this.engines.look(engine);
    if (state === 'silent' || engine !== this.engine || !this.isExpected) return;
    if (typeof state !== 'string') return this.follow(state);
    this.isExpected = false;
    this.setWork(null);
    await this.recover(state, engine);
  }

  /** Before quitting or opening another campaign. False: the user would rather stay. */
  async mayLeave(isForAnotherCampaign = false): Promise<boolean> {
    const state = this.engine && this.isExpected ? await this.engines.look(this.engine) : 'ended';
    let work = typeof state !== 'string' ? workIn(state) : state === 'silent' ? this.work : null;
    // The next campaign's engine would meet this one at the devices.
    if (isForAnotherCampaign && typeof state !== 'string' && state.devices.some(({ isConnected }) => isConnected))
      work ??= "This campaign's engine is connected to the detector.";
    if (work === null) return true;
    const answer = await this.desktop.ask({
      message: work,
      detail:
        'It goes on without a window, but no alarm will sound here and this computer may fall asleep. Stopping stores the run and changes no voltage.',
      answers: ['Leave It Running', 'Stop It and the Engine', 'Cancel'],
    });
    if (answer === 'Stop It and the Engine') await this.shutDown();
    return answer !== 'Cancel';
  }

  /** False: the user has thought better of it. */
  async stopEngine(): Promise<boolean> {
    if (this.work !== null) {
      const detail = 'Stopping the engine ends that, stores the run and changes no voltage.';
      const answer = await this.desktop.ask({ message: this.work, detail, answers: ['Stop the Engine', 'Cancel'] });
      if (answer === 'Cancel') return false;
    }
    await this.shutDown();
    return true;
  }

  private async shutDown(): Promise<void> {
    this.isExpected = false;
    try {
      if (this.engine) await this.engines.shutDown(this.engine);
    } catch (error) {
      this.isExpected = true;
      throw error;
    }
    this.setWork(null);
  }

  private follow(snapshot: ControlSnapshot): void {
    this.setWork(workIn(snapshot));
    for (const { event, alarm } of this.alarms.next(snapshot.alarms, snapshot.atMs)) {
      if (event === 'raised') this.desktop.notify(alarm.what, alarm.remedy, alarm.severity === 'error');
    }
  }

  private setWork(work: string | null): void {
    if ((work === null) !== (this.work === null)) this.desktop.keepAwake(work !== null);
    this.work = work;
  }

  private async recover(state: 'ended' | 'crashed', { campaign_folder }: RunningEngine): Promise<void> {
    const hasCrashed = state === 'crashed';
    let detail = hasCrashed
      ? `The cause may be in engine-errors.log in ${campaign_folder}.`
      : 'It was shut down from elsewhere.';
    let isWanted = hasCrashed && this.restarts.allows(Date.now());
    if (hasCrashed) this.desktop.notify('The engine has crashed', 'No run is being taken. Look at the console.', true);
    for (;;) {
      const question = { message: 'The engine is not running.', detail, answers: ['Start It', 'Not Now'] };
      if (!isWanted && (await this.desktop.ask(question)) === 'Not Now') return;
      try {
        return await this.reopen();
      } catch (error) {
        [detail, isWanted] = [messageOf(error), false];
      }
    }
  }
}
