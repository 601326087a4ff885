import { api, type ApiInputs } from '../engine/api.js';
import { tell } from '../engine/dialogue.js';
import { isRunning, live } from '../engine/live.js';
import { Store } from '../engine/store.js';
import { messageOf } from '../../common/errors.js';

export type Changes = Omit<ApiInputs['runs']['reanalyze'], 'run'>;

/** The runs that this window has still to start, since the engine analyses one at a time. */
export const queue = new Store<{ waiting: readonly number[] }>({ waiting: [] });

function endOf(id: number): Promise<void> {
  return new Promise((resolve) => {
    const look = (): void => {
      const { current } = live.state;
      if (current === null || current.id < id || (current.id === id && isRunning(current))) return;
      stopLooking();
      resolve();
    };
    const stopLooking = live.subscribe(look);
    look();
  });
}

async function workThrough(firstId: number, changes: Changes): Promise<void> {
  for (let id = firstId, done = 1; ; done++) {
    await endOf(id);
    const { status, snapshot } = await api.analysis.get.query({ id });
    const problem =
      snapshot.error?.message ?? snapshot.alignment?.reason ?? (status !== 'complete' && `It is ${status}.`);
    if (problem) throw new Error(`Analysis ${id}: ${problem}`);
    const [run, ...waiting] = queue.state.waiting;
    if (run === undefined) return tell({ tone: 'good', title: `Re-analysed ${done} ${done === 1 ? 'run' : 'runs'}.` });
    ({ id } = await api.runs.reanalyze.mutate({ run, ...changes }));
    queue.update({ waiting });
  }
}

/** Resolves once the first run has started, so that a faulty request is refused in its form. */
export async function reanalyse([run, ...waiting]: readonly number[], changes: Changes): Promise<void> {
  const { id } = await api.runs.reanalyze.mutate({ run, ...changes });
  queue.update({ waiting });
  workThrough(id, changes).catch((error: unknown) => {
    const left = queue.state.waiting.length > 0 ? ` Not started: runs ${queue.state.waiting.join(', ')}.` : '';
    queue.update({ waiting: [] });
    tell({ tone: 'error', title: 'The re-analysis did not finish.', text: messageOf(error) + left });
  });
}
