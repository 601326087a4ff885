import type { Socket } from 'node:net';
import type { AlarmCondition } from '../../../common/devices/devices.js';
import { RELAY_TYPES } from '../../../common/eudaq/eudaq.js';
import { type Connection, type Handler, listen, type Peer } from '../../protocols/eudaq/connection.js';
import type { ScriptFacts, UserDecoder } from '../../formats/eudaq/decoders/user-decoder.js';
import { parseEvent } from '../../formats/eudaq/event.js';
import { eventPacket, type EventSource } from '../../formats/eudaq/event-source.js';
import { MalformedBytes } from '../../formats/eudaq/fields.js';
import { outOfStepAlarm, RunBuilder } from '../../formats/eudaq/run-builder.js';
import { nowMs } from '../../runtime/clock.js';
import type { Inlet, Intake, OpenInlet } from '../../dataplane/receive/inlet.js';

const WAIT_ABOVE_FILL = 0.5;
const WAIT_MS = 5;

/** The recorder runs no script of the user's, but must know which events are a script's to build. */
export interface InletOptions extends EventSource {
  scripts: ScriptFacts[];
}

const withoutCode = (facts: ScriptFacts): UserDecoder => ({ ...facts, start: () => () => {} });

interface CollectedRun {
  /** Here, and not in the reconstruction, since that may see only a sample. */
  watch: RunBuilder;
  /** The first thing that could not be read, by source. */
  unreadable: Map<string, string>;
  hasEnded: boolean;
}

/** A data collector: takes the events of EUDAQ2 producers as they are, and watches that they keep step. */
class EudaqInlet implements Inlet {
  port = 0;
  private run: CollectedRun | undefined;

  constructor(
    private readonly source: InletOptions,
    private readonly intake: Intake,
  ) {}

  get events(): number {
    return this.run?.watch.triggerCount ?? 0;
  }

  begin(): void {
    const scripts = this.source.scripts.map(withoutCode);
    const watch = new RunBuilder(this.source, () => {}, { scripts, runsScripts: 'never' });
    this.run = { watch, unreadable: new Map(), hasEnded: false };
  }

  end(): void {
    if (!this.run) return;
    this.run.hasEnded = true;
    this.run.watch.finish();
  }

  conditions(): AlarmCondition[] {
    const { run } = this;
    if (!run) return [];
    const faults = run.watch.faults(run.hasEnded ? Infinity : nowMs());
    const outOfStep = faults.filter(({ needsScript }) => !needsScript).map(outOfStepAlarm);
    const unknown = run.watch.unknownNames().map((name): AlarmCondition => ({
      code: 'unknown-producer',
      subject: name,
      severity: 'warning',
      what: `The setup has an offset for ${name}, but no events have come under that name.`,
      remedy: "Give the producer's name, or the description of its events, in trigger_offsets and time_offsets.",
    }));
    const unreadable = [...run.unreadable].map(([name, problem]): AlarmCondition => ({
      code: 'unreadable-data',
      subject: name,
      severity: 'error',
      what: `The data of ${name} cannot be read: ${problem}.`,
      remedy: 'What has arrived is recorded. Check its version of EUDAQ and its link, then start a new run.',
    }));
    return [...outOfStep, ...(this.source.isRelayed ? unknown : []), ...unreadable];
  }

  /** Producers dial anew in each run, so a connection belongs to the run in which it was made. */
  accept({ type, name }: Peer, { socket }: Connection): Handler | string {
    const { run, intake } = this;
    const source = this.source.sources.indexOf(name);
    if (source < 0) return `The setup has no producer ${name}`;
    const complain = (problem: string): unknown => run?.unreadable.has(name) || run?.unreadable.set(name, problem);
    let messages = 0;
    return {
      message: (payload) => {
        if (!run || run.hasEnded) return intake.stray(source);
        intake.take(eventPacket(source, payload), source);
        try {
          run.watch.add(parseEvent(payload), source, nowMs());
        } catch (error) {
          if (!(error instanceof MalformedBytes)) throw error;
          complain(`message ${messages}, byte ${error.offset}: ${error.message}`);
        }
        messages++;
        if (!socket.isPaused()) this.holdWhileFull(socket, run, type === RELAY_TYPES.file);
      },
      closed: (fault) => fault !== null && complain(fault),
    };
  }

  /** A producer that waits holds up the triggers, which loses no data. Only a file waits for the analysis too. */
  private holdWhileFull(socket: Socket, run: CollectedRun, isFile: boolean): void {
    const { recording, analysis } = this.intake.fill();
    if (!run.hasEnded && Math.max(recording, isFile ? analysis : 0) > WAIT_ABOVE_FILL) {
      socket.pause();
      setTimeout(() => this.holdWhileFull(socket, run, isFile), WAIT_MS);
    } else if (socket.isPaused()) socket.resume();
  }
}

const openEudaqInlet: OpenInlet<InletOptions> = async ({ host, port }, source, intake) => {
  const inlet = new EudaqInlet(source, intake);
  inlet.port = (await listen('DATA', host, port, (peer, connection) => inlet.accept(peer, connection))).port;
  return inlet;
};

export default openEudaqInlet;
