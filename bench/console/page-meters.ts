import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { sum } from '../../common/statistics/sum.js';

export interface Watched {
  /** Of each plot that changed on screen. */
  updatesHz: number[];
  /** By the clock; 0 if none reached 50 ms. */
  longestTaskMs: number;
}

/** Watches the page as it stands. */
export async function watchPage(page: Page, durationS: number): Promise<Watched> {
  const seen = await page.evaluate(async (durationMs) => {
    let longestTaskMs = 0;
    const tasks = new PerformanceObserver((list) => {
      for (const { duration } of list.getEntries()) longestTaskMs = Math.max(longestTaskMs, duration);
    });
    tasks.observe({ type: 'longtask' });
    const counts = new Map<Element, number>();
    const observers = Array.from(document.querySelectorAll('[data-fact="Entries"]'), (entries) => {
      const observer = new MutationObserver(() => counts.set(entries, (counts.get(entries) ?? 0) + 1));
      observer.observe(entries, { subtree: true, childList: true, characterData: true });
      return observer;
    });
    const startMs = performance.now();
    await new Promise((resolve) => setTimeout(resolve, durationMs));
    for (const observer of [tasks, ...observers]) observer.disconnect();
    return { counts: [...counts.values()], longestTaskMs, elapsedS: (performance.now() - startMs) / 1000 };
  }, 1000 * durationS);
  const { counts, longestTaskMs, elapsedS } = seen;
  return { updatesHz: counts.map((count) => count / elapsedS), longestTaskMs };
}

/**
 * Bytes for one update of all plots, or a page that falls behind would pass for a frugal one. Counting them makes the
 * browser keep a copy of every answer, so times are taken apart from this.
 */
export async function trafficPerUpdateB(page: Page, durationS: number): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  let bytes = 0;
  devtools.on('Network.loadingFinished', ({ encodedDataLength }) => (bytes += encodedDataLength));
  devtools.on('Network.webSocketFrameReceived', ({ response }) => (bytes += Buffer.byteLength(response.payloadData)));
  await devtools.send('Network.enable');
  const { updatesHz } = await watchPage(page, durationS);
  await devtools.detach();
  return bytes / ((durationS * sum(updatesHz)) / updatesHz.length);
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Processor time, in µs. */
  tdur?: number;
  args?: { name?: string };
}

/** The processor time of the main thread's tasks, which other work on the machine does not stretch. */
export async function taskCpuMs(page: Page, durationS: number): Promise<number[]> {
  const browser = page.context().browser()!;
  await browser.startTracing(page, { categories: ['toplevel'] });
  await sleep(1000 * durationS);
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
  const threadOf = ({ pid, tid }: TraceEvent): string => `${pid}/${tid}`;
  const mains = new Set(traceEvents.filter(({ args }) => args?.name === 'CrRendererMain').map(threadOf));
  return traceEvents.flatMap((event) =>
    event.name === 'ThreadControllerImpl::RunTask' && mains.has(threadOf(event)) ? (event.tdur ?? 0) / 1000 : [],
  );
}

/** After a collection. */
export async function heapOf(page: Page): Promise<{ heapMB: number; nodes: number; listeners: number }> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  const { nodes, jsEventListeners } = await devtools.send('Memory.getDOMCounters');
  await devtools.detach();
  return { heapMB: usedSize / 1e6, nodes, listeners: jsEventListeners };
}
