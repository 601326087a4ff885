import { availableParallelism } from 'node:os';
import type { DataLink } from '../data-link.js';
import type { ReceivedSource } from './link-intake.js';
import type { Receiver, ReceiverTask, ThreadReport } from './receiver.js';
import { startThread } from '../../runtime/steady-thread.js';
import type { Thread } from '../../runtime/thread.js';

/** One thread reads about 100,000 large datagrams a second, but more threads than spare cores only add delay. */
const CORES_PER_RECEIVER = 4;

export interface ReceiverReport extends Omit<ThreadReport, 'links'> {
  /** In the order of the links and their sources. */
  sources: ReceivedSource[];
  /** By link, where the kernel tells. */
  socketDrops?: (number | undefined)[];
}

/** Receiving threads that share out the links. */
export class ReceiverPool {
  private readonly threads: Thread<Receiver>[];

  constructor(
    private readonly links: DataLink[],
    isSteady = false,
  ) {
    const count = Math.max(1, Math.min(links.length, Math.floor(availableParallelism() / CORES_PER_RECEIVER)));
    this.threads = Array.from({ length: count }, () =>
      startThread('main/dataplane/receive/receiver.worker.js', isSteady),
    );
  }

  get death(): Error | undefined {
    return this.threads.find(({ death }) => death)?.death;
  }

  /** Returns the ports by device. */
  async listen(): Promise<Record<string, number>> {
    const { links, threads } = this;
    const own = (thread: number): number[] => [...links.keys()].filter((link) => link % threads.length === thread);
    const ports = await Promise.all(threads.map((thread, index) => thread.call('listen', links, own(index))));
    return Object.fromEntries(ports.flatMap((byDevice) => Object.entries(byDevice)));
  }

  /** Apart from `start`, so that all links begin the run together. */
  async warmUp(...parameters: Parameters<Receiver['warmUp']>): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.call('warmUp', ...parameters)));
  }

  /** Threads busy-wait for low latency only where each has a core to itself. Returns the numbers of those that do. */
  async start(task: Omit<ReceiverTask, 'isBusyWaiting'>, isLowLatency = false): Promise<number[]> {
    const isBusyWaiting = isLowLatency && availableParallelism() >= CORES_PER_RECEIVER;
    return (await Promise.all(this.threads.map((thread) => thread.call('start', { ...task, isBusyWaiting })))).flat();
  }

  async report(): Promise<ReceiverReport> {
    const reports = await Promise.all(this.threads.map((thread) => thread.call('report')));
    const links = this.links.map((_, link) => reports[link % reports.length].links.at(link));
    return {
      sources: links.flatMap((link) => link?.sources ?? []),
      socketDrops: links.map((link) => link?.socketDrops),
      malformedPackets: reports.reduce((sum, { malformedPackets }) => sum + malformedPackets, 0),
      events: Math.max(...reports.map(({ events }) => events)),
      spanS: Math.max(...reports.map(({ spanS }) => spanS)),
      conditions: reports.flatMap(({ conditions }) => conditions),
    };
  }

  async stop(...parameters: Parameters<Receiver['stop']>): Promise<void> {
    await Promise.allSettled(this.threads.map((thread) => thread.call('stop', ...parameters)));
  }

  async terminate(): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.terminate()));
  }
}
