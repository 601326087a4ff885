import { Thread } from '../../runtime/thread.js';
import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import type { Connection } from '../../campaign/store/connection.js';
import { Queries } from './queries.js';

export type QueryName = keyof Queries;

export interface ReaderService {
  answer(root: string, name: QueryName, parameters: unknown[]): unknown;
}

export function answer(queries: Queries, name: QueryName, parameters: unknown[]): unknown {
  return (queries[name] as (...given: unknown[]) => unknown).apply(queries, parameters);
}

/** Answers slow queries on a thread of its own, so that run control never waits for one. */
export class Reader {
  private thread: Thread<ReaderService> | undefined;
  private readonly here: Queries | undefined;

  /** With `database` it answers on this thread instead: a short command has nobody else to serve. */
  constructor(
    private readonly folder: CampaignFolder,
    database?: Connection,
  ) {
    this.here = database && new Queries(database, folder);
  }

  async ask<Name extends QueryName>(
    name: Name,
    ...parameters: Parameters<Queries[Name]>
  ): Promise<Awaited<ReturnType<Queries[Name]>>> {
    type Answer = Awaited<ReturnType<Queries[Name]>>;
    if (this.here) return (await answer(this.here, name, parameters)) as Answer;
    if (!this.thread || this.thread.death) this.thread = new Thread('main/control/queries/reader.worker.js');
    return (await this.thread.call('answer', this.folder.root, name, parameters)) as Answer;
  }

  /** The next question opens the database anew. */
  async close(): Promise<void> {
    await this.thread?.terminate();
  }
}
