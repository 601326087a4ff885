import { accessSync, constants, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../../common/text/errors.js';

/** Where things lie in a campaign. Nothing stored names the folder itself, so it can be moved. */
export class CampaignFolder {
  readonly root: string;
  readonly database: string;
  /** How to reach the running engine. */
  readonly engineAddress: string;
  /** The same, beside the folder's old place, while it has been moved from under its engine. */
  readonly forwardingAddress: string;
  readonly log: string;
  /** The engine's second lock, apart from `locks/`. */
  readonly ownerLock: string;
  /** The standard error of a detached engine, where a crash leaves its trace. */
  readonly engineErrors: string;
  readonly backups: string;
  readonly raw: string;
  /** Files uploaded from a browser. */
  readonly imports: string;
  /** The last run number given out; apart from the database, so that it outlives one that is lost. */
  readonly runCounter: string;

  /** Creates the folder if need be. The threads of a running engine must not, since the folder may have been moved. */
  constructor(path: string, { mayCreate = true } = {}) {
    this.root = resolve(path);
    this.database = join(this.root, 'campaign.sqlite');
    this.engineAddress = join(this.root, 'engine.json');
    this.forwardingAddress = join(dirname(this.root), `.${basename(this.root)}.engine.json`);
    this.ownerLock = join(this.root, '.owner');
    this.log = join(this.root, 'engine.log');
    this.engineErrors = join(this.root, 'engine-errors.log');
    this.backups = join(this.root, 'backups');
    this.raw = join(this.root, 'raw');
    this.imports = join(this.root, 'imports');
    this.runCounter = join(this.root, 'last-run-number');
    if (mayCreate) this.create();
  }

  /** Throws unless the folder is then there and can be written. */
  create(): void {
    try {
      mkdirSync(join(this.root, 'locks'), { recursive: true });
      accessSync(this.root, constants.W_OK);
    } catch (error) {
      const problem = `cannot be used as the campaign folder (${messageOf(error)})`;
      const isFull = (error as NodeJS.ErrnoException).code === 'ENOSPC';
      throw new InputError(
        this.root,
        problem,
        `${isFull ? 'Its disk is full. Free some space, or name' : 'Name'} a writable folder with --data`,
      );
    }
  }

  lock(name: string): string {
    return join(this.root, 'locks', `${name}.lock`);
  }
}

/** BEAMDESK_DATA, else a folder in the user's data directory. */
export function defaultCampaignPath(environment: NodeJS.ProcessEnv = process.env): string {
  if (environment.BEAMDESK_DATA) return environment.BEAMDESK_DATA;
  const platformFolders: Partial<Record<NodeJS.Platform, string>> = {
    win32: environment.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'),
    darwin: join(homedir(), 'Library', 'Application Support'),
  };
  const userData = platformFolders[process.platform] ?? (environment.XDG_DATA_HOME || join(homedir(), '.local/share'));
  return join(userData, 'beamdesk', 'campaign');
}
