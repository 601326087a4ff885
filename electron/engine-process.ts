import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { engineAddressSchema } from '../common/api/engine-address.js';
import type { ControlSnapshot } from '../common/runs/run-control.js';
import type { EngineCommand } from './layout.js';

const STATUS_TIMEOUT_MS = 5000;

const runningEngineSchema = engineAddressSchema.extend({ campaign_folder: z.string() });
export type RunningEngine = z.output<typeof runningEngineSchema>;

export interface EngineRequest {
  /** If left out, that of `BEAMDESK_DATA` or the default one. */
  campaign?: string;
  /** Taken if it is free. The page keeps its theme, name and drafts by its origin. */
  port?: number;
}

/** `silent`: alive, but gives no answer. `ended`: it was told to. */
export type EngineState = ControlSnapshot | 'silent' | 'ended' | 'crashed';

function run({ node, script }: EngineCommand, words: string[]): Promise<unknown> {
  return new Promise<string>((resolve, reject) => {
    execFile(node, [script, '--json', ...words], { windowsHide: true }, (error, out, notes) =>
      error ? reject(new Error(notes.trim() || error.message)) : resolve(out),
    );
  }).then((json): unknown => JSON.parse(json));
}

/** The engine is detached, so that closing the window never ends its work. */
export async function startOrRejoinEngine(
  command: EngineCommand,
  { campaign, port }: EngineRequest,
): Promise<RunningEngine> {
  const data = campaign === undefined ? [] : ['--data', campaign];
  const words = ['serve', '--detach', '--backend', process.env.BEAMDESK_BACKEND ?? 'auto', ...data];
  const onOldPort = port && (await run(command, [...words, '--port', String(port)]).catch(() => undefined));
  return runningEngineSchema.parse(onOldPort || (await run(command, words)));
}

export async function shutDownEngine(command: EngineCommand, engine: RunningEngine): Promise<void> {
  await run(command, ['shutdown', '--data', engine.campaign_folder]);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

export async function lookAtEngine({ url, token, pid, campaign_folder }: RunningEngine): Promise<EngineState> {
  try {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await fetch(`${url}/status`, { headers, signal: AbortSignal.timeout(STATUS_TIMEOUT_MS) });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as ControlSnapshot;
  } catch {
    if (isAlive(pid)) return 'silent';
    // An engine that ends in order removes this file.
    return existsSync(join(campaign_folder, 'engine.json')) ? 'crashed' : 'ended';
  }
}
