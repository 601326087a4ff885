import { createContext, Script } from 'node:vm';
import { InputError } from '../../../../common/text/errors.js';
import type { Decoder } from '../../decoder.js';

const TIME_LIMIT_MS = 2000;
/** Timing a call starts a thread, which costs far more than most decoders do. */
const TIMED_EVENTS = 20;
const MAX_BLOCK_BYTES = 2 ** 22;
const MAX_HITS = 2 ** 16;

/**
 * Runs beside the user's script, in its context. Only bytes, numbers and text cross over, so the script holds no object
 * through which it could reach the engine.
 */
const BRIDGE = new Script(`
  const beamdesk = (() => {
    const [bytes, hits] = [new Uint8Array(${MAX_BLOCK_BYTES}), new Float64Array(${4 * MAX_HITS})];
    let length = 0;
    const hit = (sensor, column, row, charge = 1) => {
      if (length === hits.length) throw new Error('more than ${MAX_HITS} hits');
      for (const value of [sensor, column, row, charge]) hits[length++] = value;
    };
    const run = () => {
      try {
        const { tags, blocks, ...event } = JSON.parse(beamdeskEvent);
        const views = blocks.map(([id, start, end]) => [id, bytes.subarray(start, end)]);
        length = 0;
        decode({ ...event, tags: new Map(tags), blocks: new Map(views) }, hit);
        return length;
      } catch (error) {
        return String(error?.message ?? error);
      }
    };
    return Object.freeze({ bytes, hits, run });
  })();
  beamdesk`);
const DECLARATIONS = new Script(`
  typeof description === 'string' && typeof chip === 'string' && typeof decode === 'function'
    ? JSON.stringify([description, chip]) : ''`);
const RUN = new Script('beamdesk.run()');

/** A decoder from the text of a user's script, as docs/eudaq.md describes it. Throws an `InputError`. */
export function loadUserDecoder(source: string, path: string): Decoder {
  const remedy = 'Write a plain script that declares description, chip and decode(event, hit)';
  if (/\bimport\s*[(/]/.test(source)) throw new InputError(path, 'a decoder cannot import anything', remedy);
  const globals = Object.create(null) as { beamdeskEvent: string };
  const context = createContext(globals, { codeGeneration: { strings: false }, microtaskMode: 'afterEvaluate' });
  const run = (script: Script): unknown => script.runInContext(context, { timeout: TIME_LIMIT_MS });
  const { bytes, hits } = run(BRIDGE) as { bytes: Uint8Array; hits: Float64Array };
  let declared: unknown;
  try {
    run(new Script(source, { filename: 'decoder' }));
    declared = run(DECLARATIONS);
  } catch (error) {
    const { message, stack } = Object(error) as Partial<Error>;
    const line = /decoder:(\d+)/.exec(String(stack))?.[1];
    throw new InputError(line ? `${path}, line ${line}` : path, String(message), remedy);
  }
  if (typeof declared !== 'string' || declared === '') throw new InputError(path, 'a declaration is missing', remedy);
  const [description, chip] = JSON.parse(declared) as string[];

  let isStuck = false;
  let events = 0;
  return {
    descriptions: [description],
    chip,
    hasState: true,
    start: () => (event, sink) => {
      let end = 0;
      const blocks = [...event.blocks].map(([id, block]) => {
        if (end + block.length > MAX_BLOCK_BYTES) throw new Error(`its blocks exceed ${MAX_BLOCK_BYTES} bytes`);
        Uint8Array.prototype.set.call(bytes, block, end);
        return [id, end, (end += block.length)];
      });
      const { flags, stream, trigger } = event;
      globals.beamdeskEvent = JSON.stringify({ flags, stream, trigger, tags: [...event.tags()], blocks });
      let outcome: unknown;
      try {
        if (!isStuck) outcome = ++events <= TIMED_EVENTS ? run(RUN) : RUN.runInContext(context);
      } catch {
        isStuck = true;
      }
      if (isStuck) throw new Error(`${path} took more than ${TIME_LIMIT_MS / 1000} s, and is no longer used`);
      if (typeof outcome !== 'number') throw new Error(`${path}: ${typeof outcome === 'string' ? outcome : 'failed'}`);
      for (let at = 0; at < outcome; at += 4) sink.hit(hits[at], hits[at + 1], hits[at + 2], hits[at + 3]);
    },
  };
}
