import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { ownThreadIds, reserveCores, systemAffinity } from './cores.js';

const onLinux = test.runIf(process.platform === 'linux');

async function startChild() {
  const child = spawn('sleep', ['60']);
  onTestFinished(() => void child.kill());
  await once(child, 'spawn');
  return child.pid;
}

function computerWith(cores) {
  const masks = new Map();
  return { masks, get: () => [...Array(cores).keys()], set: (threadId, allowed) => masks.set(threadId, allowed) };
}

onLinux('busy threads get a core each, which no other thread of the family may use until the end', async () => {
  const [busy, idle, computer] = [[await startChild(), ...ownThreadIds()], await startChild(), computerWith(8)];
  const release = await reserveCores(busy, computer);
  const own = busy.flatMap((threadId) => computer.masks.get(threadId));
  expect(own).toHaveLength(2);
  expect([...own, ...computer.masks.get(idle)].sort()).toEqual(computer.get());
  expect(own).not.toContain(0);
  expect(computer.masks.has(process.ppid)).toBe(false);

  const later = await startChild();
  await release();
  for (const threadId of [...busy, idle, later]) expect(computer.masks.get(threadId)).toEqual(computer.get());
});

onLinux('a computer with few cores is left to its scheduler', async () => {
  const computer = computerWith(4);
  expect(await reserveCores(ownThreadIds(), computer)).toBeUndefined();
  expect(computer.masks.size).toBe(0);
});

onLinux('the kernel takes the cores that are set', async () => {
  const [affinity, child] = [systemAffinity(), await startChild()];
  const core = affinity.get(child).at(-1);
  affinity.set(child, [core]);
  expect(readFileSync(`/proc/${child}/status`, 'utf8')).toContain(`Cpus_allowed_list:\t${core}\n`);
});
