import { join } from 'node:path';
import type { AcquisitionStatus } from '../../common/runs/acquisition.js';
import type { RunRecord } from '../../common/runs/runs.js';
import { sum } from '../../common/statistics/sum.js';
import { readPackets } from '../../main/formats/raw/read-run.js';
import type { Night } from './night.js';

function accountProblems(
  { sources, recording, trigger }: AcquisitionStatus,
  stored: number,
  isComplete: boolean,
): string[] {
  const recorded = sum(sources.map((source) => source.recorded));
  return [
    // A recorder that dies may have written more than it had reported.
    (stored < recorded || (isComplete && stored > recorded)) &&
      `${recorded} packets recorded, but ${stored} in the file`,
    ...sources.map(
      ({ source, sent, recorded, lost, unrecorded }) =>
        sent !== null &&
        sent !== recorded + lost + unrecorded &&
        `${source}: ${sent} ≠ ${recorded} + ${lost} + ${unrecorded}`,
    ),
    ...[...recording.accounts, ...(trigger?.accounts ?? [])].map(
      ({ stage, received, passed, waiting, dropped }) =>
        received !== passed + waiting + sum(Object.values(dropped)) && `the stage "${stage}" does not add up`,
    ),
  ].filter((problem) => problem !== false);
}

/** Whether the online reconstruction saw all that the file holds. */
function sawEverything({ status, acquisition }: RunRecord): boolean {
  const accounts = acquisition?.trigger?.accounts ?? [];
  const isDead = acquisition?.conditions.some(({ code }) => code === 'reconstruction-dead');
  return status === 'complete' && !isDead && accounts.every(({ dropped }) => sum(Object.values(dropped)) === 0);
}

/** What is wrong with a stored run: its counts, its file and its replay. */
export async function auditRun(night: Night, root: string, run: number): Promise<string[]> {
  const { runs, analysis } = night.engine.api;
  const record = await runs.get.query({ run });
  const { status, files, acquisition, problem } = record;
  if (status !== 'complete' && !problem) return [`it is ${status}, and does not say why`];
  if (files.length === 0) return [];
  const rawPath = join(root, files[0]);
  const stored = sum(Array.from(readPackets(rawPath), () => 1));
  const problems = acquisition ? accountProblems(acquisition, stored, status === 'complete') : [];

  const { id } = await analysis.start.mutate({ source: { kind: 'run', rawPath, run }, backend: 'cpu' });
  const replay = async (): Promise<Awaited<ReturnType<typeof analysis.get.query>>['snapshot']> =>
    (await analysis.get.query({ id })).snapshot;
  await night.until(`the replay of run ${run}`, async () => /complete|failed/.test((await replay()).phase));
  const { error, summary } = await replay();
  if (error) problems.push(`its replay failed: ${error.message}`);
  const [online, replayed] = [acquisition?.summary?.frames, summary?.frames];
  if (sawEverything(record) && online !== replayed) problems.push(`${online} frames online, ${replayed} in the replay`);
  return problems;
}
