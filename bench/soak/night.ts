import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import type { RunCommand } from '../../common/runs/run-control.js';
import { hasEnded, isHeld } from '../../common/procedures/scans.js';
import type { Fault } from '../../common/setup/simulation.js';
import type { BackendChoice } from '../../common/trigger/trigger.js';
import { Acquisition, type AcquisitionOptions } from '../../main/control/acquisition/acquisition.js';
import { EngineClient } from '../../main/api/client.js';
import type { EngineAccess } from '../../main/api/local-engine.js';
import { serveCampaign } from '../../main/api/serve-campaign.js';
import type { Random } from '../../main/simulation/random.js';
import type { CampaignFolder } from '../../main/campaign/store/campaign-folder.js';

const POLL_MS = 100;
/** Nothing here takes nearly this long, unless it hangs. */
const PATIENCE_MS = 180_000;
const FULL_DISK_B = 30_000;

const SETTINGS = {
  'simulation.beam_rate': '1kHz',
  'simulation.spill_on': '1.5s',
  'simulation.spill_off': '0.5s',
  'run.drain_timeout': '1s',
};

export const MISHAPS = ['none', 'cut link', 'lost packets', 'killed worker', 'full disk', 'lost GPU'] as const;
export type Mishap = (typeof MISHAPS)[number];

/** One engine, worked as a night shift would, with things going wrong under it. */
export class Night {
  engine!: EngineAccess;
  private path: { acquisition: Acquisition; options: AcquisitionOptions } | undefined;
  private readonly workers = new Set<Worker>();

  constructor(private readonly random: Random) {}

  async begin(folder: CampaignFolder, backend: BackendChoice): Promise<void> {
    process.on('worker', (worker) => this.workers.add(worker.once('exit', () => this.workers.delete(worker))));
    const openDataPath = async (links: AcquisitionOptions['links']): Promise<Acquisition> => {
      const options = { links, backend };
      this.path = { acquisition: await Acquisition.open(options), options };
      return this.path.acquisition;
    };
    const served = await serveCampaign(folder, { backend, daq: { openDataPath } });
    if (!served) throw new Error(`Another engine owns ${folder.root}`);
    const client = new EngineClient(served.address, 'soak');
    this.engine = { api: client.api, close: () => served.close().finally(() => client.close()) };
    const changes = Object.entries(SETTINGS).map(([path, value]) => ({ path, value }));
    await this.engine.api.setups.load.mutate({ source: { name: 'mupix-desy' }, changes });
    await this.command('configure');
  }

  /** Runs that follow one another by themselves. */
  async rollOver(mishap: Mishap): Promise<void> {
    await this.engine.api.control.command.mutate({ command: 'take-data', limits: { maxDurationS: 3, rollOver: true } });
    await this.suffer(mishap);
    await this.command('stop').catch(() => undefined);
    await this.recover();
  }

  /** A scan, which has to reach its end whatever happens. */
  async scan(mishap: Mishap): Promise<void> {
    const { scans } = this.engine.api;
    const request = { vary: [{ path: 'dut.threshold', values: '0.700V:0.730V:0.010V' }], end: { durationS: 1 } };
    const { id } = await scans.add.mutate({ request });
    await this.until('the scan to start', async () => (await this.state()) === 'running');
    await this.suffer(mishap);
    await this.until('the scan to end', async () => {
      const { status } = await scans.get.query({ id });
      if (isHeld(status)) await this.recover().then(() => scans.resume.mutate({ id }));
      return hasEnded(status);
    });
    const { status, points } = await scans.get.query({ id });
    if (points.some((point) => point.status !== 'done')) throw new Error(`Scan ${id} is ${status} with points left`);
    await this.recover();
  }

  async until(what: string, isReached: () => Promise<boolean>): Promise<void> {
    const endMs = Date.now() + PATIENCE_MS;
    while (!(await isReached())) {
      if (Date.now() > endMs) throw new Error(`Waited in vain for ${what}; the state is ${await this.state()}`);
      await sleep(POLL_MS);
    }
  }

  private async suffer(mishap: Mishap): Promise<void> {
    const { random, path } = this;
    const { control } = this.engine.api;
    const pick = <Item>(items: Item[]): Item => items[random.integer(items.length)];
    const inject = (fault: Fault): Promise<void> => control.inject.mutate({ fault });
    if (mishap !== 'full disk') await sleep(2000 * random.uniform());
    if (mishap === 'cut link') await inject({ kind: 'cut-link', device: pick(['readout', 'hv', 'lv']) });
    if (mishap === 'lost packets') await inject({ kind: 'lost-packets', share: 0.05 });
    // A message that is no call makes a thread throw, and nothing catches that.
    if (mishap === 'killed worker') pick([...this.workers]).postMessage(null);
    if (mishap === 'full disk' && path) path.options.maxFileB = FULL_DISK_B;
    if (mishap === 'lost GPU') await path?.acquisition.loseGpu();
    await sleep(2000 + 5000 * random.uniform());
    // The limit holds from the next raw file on. A scan may have none left to write.
    const hasStruck = async (): Promise<boolean> => /^(error|configured)$/.test(await this.state());
    if (mishap === 'full disk') await this.until('the disk to fill', hasStruck);
    await control.clear.mutate({});
    delete path?.options.maxFileB;
  }

  /** What the alarms tell a shifter to do. */
  private async recover(): Promise<void> {
    await this.until('a resting state', async () => /^(configured|unconfigured|error)$/.test(await this.state()));
    if ((await this.state()) === 'error') await this.command('reset');
    await this.until('the devices', async () => {
      const { devices } = await this.engine.api.control.snapshot.query();
      return devices.every(({ isConnected }) => isConnected);
    });
  }

  private async state(): Promise<string> {
    return (await this.engine.api.control.snapshot.query()).state;
  }

  private async command(command: RunCommand): Promise<void> {
    await this.engine.api.control.command.mutate({ command });
  }
}
