import { closeSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { TrueParticle, VeloTruth } from '../../../common/velo/velo.js';
import { openInput } from '../input-file.js';
import { decodeText } from '../text-file.js';
import { MAX_STEPS, PIXEL_PACKET, type PixelEvent, XY_STEP_MM, Z_STEP_MM } from './packet.js';

const MAX_FILE_BYTES = 64 * 2 ** 20;
const LAYOUT = 'An event is a JSON object with "module_prefix_sum", "x", "y" and "z"';
const NUMBER_COLUMNS = ['pid', 'p', 'pt', 'eta'] as const;
const FLAG_COLUMNS = ['hasVelo', 'isLong', 'fromBeautyDecay', 'fromStrangeDecay'] as const;

const truthSchema = z.object({ description: z.array(z.string()), particles: z.array(z.array(z.unknown())) });

export interface EventFile {
  event: PixelEvent;
  truth?: VeloTruth;
  /** Why a truth block that is there cannot be used. The hits are reconstructed all the same. */
  truthProblem?: string;
}

/** Reads one pixel-VELO event in the JSON layout of the velopix_tracking samples. */
export function readEventFile(path: string, id: number): EventFile {
  const content = readObject(path);
  const [xMm, yMm, zMm] = [
    coordinates(path, content, 'x', XY_STEP_MM),
    coordinates(path, content, 'y', XY_STEP_MM),
    coordinates(path, content, 'z', Z_STEP_MM),
  ];
  if (yMm.length !== xMm.length || zMm.length !== xMm.length) {
    const problem = `"x", "y" and "z" have ${xMm.length}, ${yMm.length} and ${zMm.length} entries`;
    throw new InputError(path, problem, 'Give each of them one entry per hit');
  }
  const event = { id, moduleEnds: moduleEnds(path, content, xMm.length), xMm, yMm, zMm };
  checkModuleOrder(path, event);
  const truth = readTruth(content.montecarlo, xMm.length);
  return typeof truth === 'string' ? { event, truthProblem: `${path}, "montecarlo": ${truth}` } : { event, truth };
}

function readObject(path: string): Record<string, unknown> {
  const { descriptor, sizeBytes } = openInput(path);
  const bytes = sizeBytes <= MAX_FILE_BYTES ? readFileSync(descriptor) : undefined;
  closeSync(descriptor);
  if (!bytes) throw new InputError(path, `larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`, 'Save one event to a file');
  const text = decodeText(bytes, path, bytes.subarray(0, 4096));
  if (text.trim() === '') throw new InputError(path, 'the file is empty', LAYOUT);
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    const problem = `not valid JSON (${messageOf(error).replace(/\s+/g, ' ')})`;
    throw new InputError(path, problem, 'Check that the file is complete and holds one event');
  }
  if (typeof content === 'object' && content && !Array.isArray(content)) return content as Record<string, unknown>;
  throw new InputError(path, 'this is not one VELO event', LAYOUT);
}

function numbers(path: string, content: Record<string, unknown>, key: string): number[] {
  const list = content[key];
  if (!Array.isArray(list))
    throw new InputError(`${path}, "${key}"`, list === undefined ? 'missing' : 'not a list', LAYOUT);
  const bad = list.findIndex((value) => !Number.isFinite(value));
  if (bad < 0) return list as number[];
  throw new InputError(`${path}, ${key}[${bad}]`, 'not a finite number', 'Write a number, without quotes');
}

function coordinates(path: string, content: Record<string, unknown>, key: string, stepMm: number): number[] {
  const list = numbers(path, content, key);
  const limitMm = MAX_STEPS * stepMm;
  const bad = list.findIndex((value) => Math.abs(value) > limitMm);
  if (bad < 0) return list;
  const problem = `${list[bad]} is outside the detector (±${limitMm.toFixed(1)} mm)`;
  throw new InputError(`${path}, ${key}[${bad}]`, problem, 'Give positions in millimetres');
}

function moduleEnds(path: string, content: Record<string, unknown>, hits: number): number[] {
  const sums = numbers(path, content, 'module_prefix_sum');
  const refuse = (place: string, problem: string): never => {
    const remedy = `List where each of the ${PIXEL_PACKET.groups} modules' hits start, then the number of hits`;
    throw new InputError(`${path}, module_prefix_sum${place}`, problem, remedy);
  };
  if (sums.length !== PIXEL_PACKET.groups + 1) refuse('', `${sums.length} entries, not ${PIXEL_PACKET.groups + 1}`);
  if (sums[0] !== 0) refuse('[0]', `${sums[0]}, not 0`);
  sums.forEach((sum, at) => {
    if (!Number.isInteger(sum)) refuse(`[${at}]`, `${sum} is not a whole number`);
    if (sum < sums[at - 1]) refuse(`[${at}]`, `${sum} is less than the entry before it`);
  });
  if (sums.at(-1) !== hits) refuse(`[${PIXEL_PACKET.groups}]`, `${sums.at(-1)}, but there are ${hits} hits`);
  return sums.slice(1);
}

/** Hits filed under the wrong module would quietly give no tracks. */
function checkModuleOrder(path: string, { moduleEnds: ends, zMm }: PixelEvent): void {
  let [hit, earlierMm] = [0, -Infinity];
  for (let module = 1; module < ends.length; module += 2) {
    let lastMm = earlierMm;
    for (; hit < ends[module]; hit++) {
      lastMm = Math.max(lastMm, zMm[hit]);
      if (zMm[hit] > earlierMm) continue;
      const problem = `${zMm[hit]} mm is not beyond the hits of earlier modules (${earlierMm} mm)`;
      throw new InputError(`${path}, z[${hit}]`, problem, 'List the hits module by module, in order of z');
    }
    earlierMm = lastMm;
  }
}

/** The truth, or what is wrong with it. */
function readTruth(block: unknown, hitCount: number): VeloTruth | string | undefined {
  if (block === undefined || block === null || (typeof block === 'object' && Object.keys(block).length === 0)) return;
  const { data } = truthSchema.safeParse(block);
  if (!data) return 'it needs the lists "description" and "particles"';
  const missing = [...NUMBER_COLUMNS, ...FLAG_COLUMNS, 'hits'].find((name) => !data.description.includes(name));
  if (missing) return `"description" lacks the column "${missing}"`;
  const particles: TrueParticle[] = [];
  for (const [index, row] of data.particles.entries()) {
    const cell = (name: string): unknown => row[data.description.indexOf(name)];
    const bad =
      NUMBER_COLUMNS.find((name) => typeof cell(name) !== 'number') ??
      FLAG_COLUMNS.find((name) => ![0, 1, false, true].includes(cell(name) as number));
    if (bad) return `particles[${index}] has no usable "${bad}"`;
    const hits = cell('hits');
    if (!Array.isArray(hits) || !hits.every((hit) => Number.isInteger(hit) && hit >= 0 && hit < hitCount)) {
      return `particles[${index}] needs "hits" to be indices below ${hitCount}`;
    }
    const [pdgCode, momentumMeV, ptMeV, eta] = NUMBER_COLUMNS.map((name) => cell(name) as number);
    const [hasVelo, isLong, isFromBeauty, isFromStrange] = FLAG_COLUMNS.map((name) => Boolean(cell(name)));
    particles.push({
      pdgCode,
      momentumMeV,
      ptMeV,
      eta,
      hasVelo,
      isLong,
      isFromBeauty,
      isFromStrange,
      hits: hits as number[],
    });
  }
  return { particles };
}
