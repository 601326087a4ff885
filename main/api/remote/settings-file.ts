import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { sharingSchema, webhookUrlSchema } from '../../../common/api/remote.js';
import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';

const settingsSchema = z.object({
  /** Where the settings were made. A campaign that is copied home must open no port and call no webhook there. */
  computer: z.string(),
  sharing: sharingSchema.nullable(),
  watcherToken: z.string().min(20).nullable(),
  webhookUrl: webhookUrlSchema.nullable(),
});
export type RemoteSettings = Omit<z.output<typeof settingsSchema>, 'computer'>;

export const NO_REMOTE_SETTINGS: RemoteSettings = { sharing: null, watcherToken: null, webhookUrl: null };

const pathIn = ({ root }: CampaignFolder): string => join(root, 'remote.json');

export function readRemoteSettings(folder: CampaignFolder): RemoteSettings {
  if (!existsSync(pathIn(folder))) return NO_REMOTE_SETTINGS;
  const { computer, ...settings } = settingsSchema.parse(JSON.parse(readFileSync(pathIn(folder), 'utf8')));
  return computer === hostname() ? settings : NO_REMOTE_SETTINGS;
}

export function writeRemoteSettings(folder: CampaignFolder, settings: RemoteSettings): void {
  const draft = `${pathIn(folder)}.new`;
  // The mode applies only to a file that is new.
  rmSync(draft, { force: true });
  writeFileSync(draft, `${JSON.stringify({ computer: hostname(), ...settings })}\n`, { mode: 0o600, flag: 'wx' });
  renameSync(draft, pathIn(folder));
}
