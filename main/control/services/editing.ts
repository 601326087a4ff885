import type { Draft } from '../../../common/setup/editing.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { Client } from '../control-lock.js';
import { Refusal } from '../refusal.js';
import type { Operation } from './operation.js';
import type { SetupVersions } from './setup-versions.js';
import type { SetupControl } from '../setup-control.js';
import { type Drafts, hasSameParts } from '../editing/drafts.js';
import type { ExpertLock } from '../editing/expert-lock.js';
import type { Masks } from '../editing/masks.js';

interface Replacement {
  /** The version whose differences the user has seen. */
  openVersion: number;
  force: boolean;
}

/** The ways to change the open setup other than by single parameters. */
export class Editing {
  constructor(
    readonly drafts: Drafts,
    readonly masks: Pick<Masks, 'edit' | 'undo' | 'history' | 'suggest'>,
    readonly expertLock: Pick<ExpertLock, 'state' | 'set'>,
    private readonly versions: Pick<SetupVersions, 'get'>,
    private readonly setups: Pick<SetupControl, 'current' | 'revise'>,
    private readonly operation: Pick<Operation, 'takeControl' | 'load'>,
  ) {}

  async save(client: Client, request: Replacement & { draft: Draft; note: string }): Promise<{ version: number }> {
    const saved = await this.replace(client, this.drafts.setupOf(request.draft), request.note || 'edited', request);
    this.drafts.discard(request.draft.id);
    return saved;
  }

  /** Makes a new version that equals an old one. */
  async revert(client: Client, request: Replacement & { version: number }): Promise<{ version: number }> {
    const old = this.versions.get(request.version);
    return this.replace(client, old.setup, `reverted to version ${old.version}`, request);
  }

  private async replace(
    client: Client,
    setup: Setup,
    note: string,
    { openVersion, force }: Replacement,
  ): Promise<{ version: number }> {
    const { setups, operation } = this;
    const refuseIfOvertaken = (): Setup => {
      const { version, author } = setups.current;
      if (version === openVersion) return setup;
      throw new Refusal('busy', `${author} has just made version ${version}. Look at the differences again.`);
    };
    refuseIfOvertaken();
    if (hasSameParts(setups.current.setup, setup)) {
      operation.takeControl(client, force);
      await setups.revise(refuseIfOvertaken, client.name, note);
    } else await operation.load(client, { setup, note, force });
    return { version: setups.current.version };
  }
}
