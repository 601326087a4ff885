import type { ExpertLockState } from '../../../common/setup/editing.js';
import type { ParameterInfo } from '../../../common/parameters/parameters.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { Announce } from '../monitor.js';
import { Refusal } from '../refusal.js';
import { diffSetups, listParameters } from '../../setup/parameters.js';
import type { Connection } from '../../campaign/store/connection.js';

const MAX_PATHS_NAMED = 4;

/** A new address is another device, whatever its kind declares. */
export const isLockable = ({ path, isExpert }: ParameterInfo): boolean => isExpert || /^[^.]+\.(host|port)$/.test(path);

/** Keeps expert settings as they are during a shift. It guards against slips, so it asks for a reason, not a password. */
export class ExpertLock {
  state: ExpertLockState;

  constructor(
    private readonly database: Connection,
    private readonly announce: Announce,
  ) {
    const last = this.database
      .prepare<[], { isLocked: number; by: string; atMs: number }>(
        'SELECT is_locked AS isLocked, author AS by, at_ms AS atMs FROM expert_lock_changes ORDER BY id DESC LIMIT 1',
      )
      .get();
    this.state = { isLocked: last?.isLocked === 1, by: last?.by ?? null, atMs: last?.atMs ?? null };
  }

  set(isLocked: boolean, by: string, reason = ''): ExpertLockState {
    if (isLocked === this.state.isLocked) return this.state;
    this.state = { isLocked, by, atMs: Date.now() };
    const insert = 'INSERT INTO expert_lock_changes (at_ms, is_locked, author, reason) VALUES (?, ?, ?, ?)';
    void this.database.writes.add([insert, this.state.atMs, Number(isLocked), by, reason]);
    if (isLocked) this.announce('info', by, 'Locked the expert settings');
    else this.announce('warning', by, `Unlocked the expert settings: ${reason}`);
    return this.state;
  }

  /** Planes and devices cannot come or go either, since their `chip` and `kind` are expert settings. */
  readonly guard = (before: Setup, after: Setup): void => {
    const { isLocked, by } = this.state;
    if (!isLocked) return;
    const parameters = [before, after].flatMap(listParameters);
    const expert = new Set(parameters.filter(isLockable).map(({ path }) => path));
    const paths = diffSetups(before, after).flatMap(({ path }) => (expert.has(path) ? path : []));
    if (paths.length === 0) return;
    const more = paths.length > MAX_PATHS_NAMED ? ` and ${paths.length - MAX_PATHS_NAMED} more` : '';
    throw new Refusal(
      'wrong-state',
      `${by} has locked the expert settings, so ${paths.slice(0, MAX_PATHS_NAMED).join(', ')}${more} cannot be changed. ` +
        'Ask an expert to unlock them in the Setup editor.',
    );
  };
}
