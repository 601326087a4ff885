import { constants, createContext, Script } from 'node:vm';
import { InputError } from '../../../../common/text/errors.js';
import type { Decode, Decoder, RawEvent } from '../../decoder.js';
import { type Bridge, BRIDGE, HIT_VALUES } from './script-bridge.js';

const TIME_LIMIT_MS = 2000;
/** Timing a call starts a thread, which costs far more than most decoders do. */
const TIMED_EVENTS = 20;
/** What a script has left to promises runs only after a call by way of its context. */
const EVENTS_PER_DRAIN = 1024;
const MAX_BLOCK_BYTES = 2 ** 22;
const REMEDY = 'Write a plain script that declares description, chip and decode(event, hit)';

/** A quoted text, within which no comment begins; or a comment. */
const TEXT_OR_COMMENT = /((["'`])(?:\\.|(?!\2)[^\\\n])*\2)|\/\*[^]*?\*\/|\/\/.*/g;

const DECLARATIONS = new Script(`
  typeof description !== 'undefined' && typeof chip === 'string' && typeof decode === 'function'
    ? JSON.stringify([[description].flat(), chip]) : ''`);
const RUN = new Script('beamdesk.run()');

/** What is known of a script without showing it an event. Plain JSON. */
export interface ScriptFacts {
  descriptions: readonly string[];
  chip: string;
  readsSubEvents: boolean;
  /** It may give a trigger number or a span in place of the header's. */
  setsClock: boolean;
}

export interface UserDecoder extends Decoder, ScriptFacts {}

interface Instance {
  bridge: Bridge;
  declared: unknown;
  run: (script: Script, isTimed: boolean) => unknown;
}

/** Runs the script's top level in a context of its own. */
function instantiate(source: string, path: string): Instance {
  // An ordinary global object, on which the script finds its functions many times faster.
  const context = createContext(constants.DONT_CONTEXTIFY, {
    codeGeneration: { strings: false },
    microtaskMode: 'afterEvaluate',
  });
  const run = (script: Script, isTimed: boolean): unknown =>
    script.runInContext(context, isTimed ? { timeout: TIME_LIMIT_MS } : {});
  const bridge = { ...(run(BRIDGE, false) as Bridge) };
  try {
    run(new Script(source, { filename: 'decoder' }), true);
    return { bridge, declared: run(DECLARATIONS, true), run };
  } catch (error) {
    const { message, stack } = Object(error) as Partial<Error>;
    const line = /decoder:(\d+)/.exec(String(stack))?.[1];
    throw new InputError(line ? `${path}, line ${line}` : path, String(message), REMEDY);
  }
}

function blockBytesOf({ blocks, subEvents }: RawEvent): number {
  let length = 0;
  for (const block of blocks.values()) length += block.length;
  for (const subEvent of subEvents) length += blockBytesOf(subEvent);
  return length;
}

/** Builds the event anew on the script's side. Its blocks go into `bytes` from `at` on; returns where they end. */
function handOver(event: RawEvent, bridge: Bridge, bytes: Uint8Array, at: number, withSubEvents: boolean): number {
  const { open, tag, block, close } = bridge;
  let end = at;
  open(event.description, event.flags, event.stream, event.trigger);
  for (const [key, value] of event.tags()) tag(key, value);
  for (const [id, content] of event.blocks) {
    Uint8Array.prototype.set.call(bytes, content, end);
    block(id, end, content.length);
    end += content.length;
  }
  if (withSubEvents) for (const subEvent of event.subEvents) end = handOver(subEvent, bridge, bytes, end, true);
  close();
  return end;
}

/** A decoder from the text of a user's script, as docs/eudaq.md describes it. Throws an `InputError`. */
export function loadUserDecoder(source: string, path: string): UserDecoder {
  if (/\bimport\s*[(/]/.test(source)) throw new InputError(path, 'a decoder cannot import anything', REMEDY);
  let unused: Instance | undefined = instantiate(source, path);
  const { declared } = unused;
  if (typeof declared !== 'string' || declared === '') throw new InputError(path, 'a declaration is missing', REMEDY);
  const [descriptions, chip] = JSON.parse(declared) as [unknown[], string];
  if (descriptions.length === 0 || !descriptions.every((it) => typeof it === 'string')) {
    throw new InputError(path, 'description is neither a text nor a list of texts', REMEDY);
  }
  const code = source.replace(TEXT_OR_COMMENT, '$1 ');
  const readsSubEvents = /\bsubEvents\b/.test(code);
  let isStuck = false;

  const start = (): Decode => {
    const { bridge, run } = unused ?? instantiate(source, path);
    const { begin, hits, clock, run: runDirectly } = bridge;
    unused = undefined;
    let events = 0;
    return (event, sink) => {
      const length = blockBytesOf(event);
      if (length > MAX_BLOCK_BYTES) throw new Error(`its blocks exceed ${MAX_BLOCK_BYTES} bytes`);
      let outcome: unknown;
      try {
        if (!isStuck) {
          handOver(event, bridge, begin(length), 0, readsSubEvents);
          const isTimed = ++events <= TIMED_EVENTS;
          outcome = isTimed || events % EVENTS_PER_DRAIN === 0 ? run(RUN, isTimed) : runDirectly();
        }
      } catch {
        isStuck = true;
      }
      if (isStuck) throw new Error(`${path} took more than ${TIME_LIMIT_MS / 1000} s, and is no longer used`);
      if (typeof outcome !== 'number') throw new Error(path + (typeof outcome === 'string' ? outcome : ': failed'));
      for (let at = 0; at < outcome; at += HIT_VALUES) {
        sink.hit(hits[at], hits[at + 1], hits[at + 2], hits[at + 3], hits[at + 4]);
      }
      if (clock[0] === 1) sink.triggerNumber(clock[1]);
      if (clock[2] === 1) sink.timeSpan(clock[3], clock[4]);
    };
  };
  const setsClock = /\bset(Trigger|TimeSpan)\b/.test(code);
  return { descriptions, chip, readsSubEvents, setsClock, hasState: true, start };
}

/** Of scripts by their paths. */
export function loadUserDecoders(sources: Record<string, string>): UserDecoder[] {
  return Object.entries(sources).map(([path, source]) => loadUserDecoder(source, path));
}
