import { z } from 'zod';
import type { Geometry } from '../geometry/geometry.js';
import type { ParameterInfo } from '../parameters/parameters.js';

/** Of a draft's text, and of a file sent with it. Either has to fit in one message to the engine. */
export const MAX_DRAFT_CHARACTERS = 200_000;
export const MAX_UPLOAD_BYTES = 700_000;
export const MAX_MASK_EDIT_PIXELS = 100_000;

/** A setup being written. It need not be valid. */
export const draftSchema = z.strictObject({
  id: z.string().regex(/^[\w-]{1,64}$/),
  /** The version that was open when it was begun. It lends the draft its masks, trims and chips. */
  baseVersion: z.int().min(1),
  text: z.string().max(MAX_DRAFT_CHARACTERS),
});
export type Draft = z.output<typeof draftSchema>;

export interface KeptDraft extends Draft {
  /** The preset or file that it came from; null for an edit of the base version. */
  origin: string | null;
  author: string;
  changedAtMs: number;
}

const keys = z.array(z.string().min(1).max(200)).min(1).max(8);

export const draftEditSchema = z.discriminatedUnion('kind', [
  /** `value` as typed; empty removes the key. */
  z.strictObject({ kind: z.literal('set'), keys, value: z.string().max(MAX_DRAFT_CHARACTERS) }),
  /** `template` is a `TableTemplate`'s id. */
  z.strictObject({ kind: z.literal('add'), template: z.string(), name: z.string().max(200).default('') }),
  z.strictObject({ kind: z.literal('remove'), keys }),
]);
export type DraftEdit = z.output<typeof draftEditSchema>;

export interface FormField extends Omit<ParameterInfo, 'value'> {
  /** Its place in the TOML. */
  keys: string[];
  /** As written there; empty if it is not. */
  text: string;
}

export interface FormTable {
  keys: string[];
  /** Its chip or kind. */
  variant?: string;
  isRemovable: boolean;
  /** Of its header; null if the text has none. */
  line: number | null;
  fields: FormField[];
}

/** A kind of table that can be added. */
export interface TableTemplate {
  id: string;
  section: string;
  variant?: string;
  needsName: boolean;
}

export interface DraftReport {
  /** Lines and columns count from 1. `path` is a parameter's, or empty. */
  problems: { line: number; column: number; path: string; problem: string; remedy: string }[];
  /** Null if the text is not TOML. */
  form: { tables: FormTable[]; templates: TableTemplate[] } | null;
  /** Null if there are problems. */
  outcome: {
    geometry: Geometry;
    /** By plane. */
    serials: Record<string, string>;
    /** The open version, which the rest is compared with. */
    openVersion: number;
    differences: { path: string; from: string; to: string; isLive: boolean }[];
    /** It has another name, or other planes or devices, so the devices have to be configured again. */
    isReopened: boolean;
    /** What the draft or its files ask for that has no effect. */
    notes?: string[];
  } | null;
}

export interface ExpertLockState {
  isLocked: boolean;
  /** Who last locked or unlocked, and when; null if nobody has. */
  by: string | null;
  atMs: number | null;
}

export const MASK_KINDS = ['chip', 'analysis'] as const;
export type MaskKind = (typeof MASK_KINDS)[number];

/** Pixels are row * columns + column. */
export interface MaskEdit {
  id: number;
  atMs: number;
  /** The version that it made. */
  setupVersion: number;
  plane: string;
  kind: MaskKind;
  added: number[];
  removed: number[];
  reason: string;
  author: string;
}
