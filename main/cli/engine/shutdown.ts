import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { EngineClient } from '../../api/client.js';
import { findEngine, joinEngine } from '../../api/join-engine.js';
import { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { optionsOf } from '../options/options.js';
import { printResult } from '../terminal/output.js';

const POLL_MS = 100;

async function endEngine(folder: CampaignFolder, client: EngineClient): Promise<void> {
  const isRunning = async (): Promise<boolean> => (await findEngine(folder))?.pid === client.address.pid;
  try {
    await client.api.engine.shutdown.mutate();
  } catch (error) {
    // An idle engine may close the connection before its answer has been read.
    if (await isRunning()) throw error;
  } finally {
    client.close();
  }
  while (await isRunning()) await sleep(POLL_MS);
}

export function addShutdown(program: Command): void {
  const command = program
    .command('shutdown')
    .description("end the campaign's engine, which first stops and stores what runs")
    .action(async () => {
      const options = optionsOf(command);
      const folder = new CampaignFolder(options.data, { mayCreate: false });
      const client = await joinEngine(folder);
      if (client) await endEngine(folder, client);
      printResult(options, { was_running: client !== null }, () =>
        client ? 'The engine has ended.' : `No engine runs on ${folder.root}.`,
      );
    });
}
