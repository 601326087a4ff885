import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compiledPath } from '../main/runtime/paths.js';

/** The program and script that run `beamdesk`. Neither Dawn nor the SQLite addon loads inside Electron. */
export interface EngineCommand {
  node: string;
  script: string;
}

/** In a checkout or an npm installation; `beamdesk` names the Node that it was started with. */
export function commandBesideShell(environment: NodeJS.ProcessEnv): EngineCommand {
  return { node: environment.BEAMDESK_NODE ?? 'node', script: compiledPath('main/cli/main.js') };
}

/** In a folder laid out by `npm run stage`. */
export function stagedCommand(folder: string, platform: NodeJS.Platform): EngineCommand {
  const node = join(folder, 'runtime', platform === 'win32' ? 'node.exe' : 'node');
  return { node, script: join(folder, 'dist/main/cli/main.js') };
}

/** An AppImage's files vanish when its window closes, and the engine has to outlive that. */
export function lastingCopy(folder: string, copy: string): string {
  if (existsSync(copy)) return copy;
  mkdirSync(dirname(copy), { recursive: true });
  const draft = mkdtempSync(`${copy}.part-`);
  cpSync(folder, draft, { recursive: true });
  renameSync(draft, copy);
  return copy;
}
