import type { Draft } from '../../../common/setup/editing.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { Client } from '../control-lock.js';
import type { Daq } from '../daq.js';
import type { Announce } from '../monitor.js';
import { Refusal } from '../refusal.js';
import type { Connection } from '../../campaign/store/connection.js';
import { DraftStore } from '../../campaign/store/draft-store.js';
import { Drafts, hasSameParts } from './drafts.js';
import { ExpertLock } from './expert-lock.js';
import { Masks } from './masks.js';

interface Replacement {
  /** The version whose differences the user has seen. */
  openVersion: number;
  force: boolean;
}

/** The ways to change the open setup other than by single parameters. */
export class Editing {
  readonly drafts: Drafts;
  readonly expertLock: ExpertLock;
  readonly masks: Masks;

  constructor(
    private readonly daq: Pick<Daq, 'setups' | 'setupStore' | 'runs' | 'lock' | 'load'>,
    database: Connection,
    campaignFolder: string,
    announce: Announce,
  ) {
    this.drafts = new Drafts(new DraftStore(database), daq.setupStore, daq.setups, campaignFolder);
    this.expertLock = new ExpertLock(database, announce);
    this.masks = new Masks(database, daq.setups, daq.runs);
    daq.setups.guard = this.expertLock.guard;
  }

  async save(client: Client, request: Replacement & { draft: Draft; note: string }): Promise<{ version: number }> {
    const saved = await this.replace(client, this.drafts.setupOf(request.draft), request.note || 'edited', request);
    this.drafts.store.discard(request.draft.id);
    return saved;
  }

  /** Makes a new version that equals an old one. */
  async revert(client: Client, request: Replacement & { version: number }): Promise<{ version: number }> {
    const old = this.daq.setupStore.get(request.version);
    if (!old) throw new Refusal('not-found', `This campaign has no setup version ${request.version}.`);
    return this.replace(client, old.setup, `reverted to version ${old.version}`, request);
  }

  private async replace(
    client: Client,
    setup: Setup,
    note: string,
    { openVersion, force }: Replacement,
  ): Promise<{ version: number }> {
    const { setups, lock } = this.daq;
    const refuseIfOvertaken = (): Setup => {
      const { version, author } = setups.current;
      if (version === openVersion) return setup;
      throw new Refusal('busy', `${author} has just made version ${version}. Look at the differences again.`);
    };
    refuseIfOvertaken();
    if (hasSameParts(setups.current.setup, setup)) {
      lock.take(client, force);
      await setups.revise(refuseIfOvertaken, client.name, note);
    } else await this.daq.load(client, { setup, note, force });
    return { version: setups.current.version };
  }
}
