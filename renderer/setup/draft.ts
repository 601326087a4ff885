import { type Draft, type DraftEdit, draftSchema, MAX_DRAFT_CHARACTERS } from '../../common/setup/editing.js';
import { messageOf } from '../../common/text/errors.js';
import { api, queryClient } from '../engine/api.js';
import { Store } from '../engine/store.js';

const STORAGE_KEY = 'beamdesk-draft';
const KEEP_AFTER_MS = 400;

export interface OwnDraft extends Draft {
  origin: string | null;
}

/** The open version, which the editor shows while there is no draft. */
export type Base = Pick<Draft, 'baseVersion' | 'text'>;

interface DraftState {
  draft: OwnDraft | null;
  /** The engine has this very text. */
  isKept: boolean;
  /** Why it has not. */
  keepProblem: string | null;
  /** Edits of the form on their way to the text. */
  editsUnderWay: number;
  /** Counts the times that the text was replaced rather than edited. */
  generation: number;
}

function remembered(): OwnDraft | null {
  try {
    const { origin, ...draft } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '') as OwnDraft;
    return { ...draftSchema.parse(draft), origin };
  } catch {
    return null;
  }
}

/** This window's draft. The browser holds it at once, in case the connection is lost, and the engine a moment later. */
export const drafting = new Store<DraftState>({
  draft: remembered(),
  isKept: false,
  keepProblem: null,
  editsUnderWay: 0,
  generation: 0,
});

let keepTimer: ReturnType<typeof setTimeout> | undefined;
let edits = Promise.resolve();

export const sent = ({ id, baseVersion, text }: Draft): Draft => ({ id, baseVersion, text });

export const draftOrBase = (draft: Draft | null, base: Base): Draft => sent(draft ?? { id: 'open', ...base });

export const refreshDrafts = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['drafts'] });

function hold(draft: OwnDraft | null): void {
  clearTimeout(keepTimer);
  drafting.update({ draft, isKept: false, keepProblem: null });
  if (draft) keepTimer = setTimeout(() => void keepNow().catch(() => {}), KEEP_AFTER_MS);
  if (draft) localStorage.setItem(STORAGE_KEY, JSON.stringify(draft));
  else localStorage.removeItem(STORAGE_KEY);
}

export async function keepNow(): Promise<void> {
  clearTimeout(keepTimer);
  const { draft, isKept } = drafting.state;
  if (!draft || isKept) return;
  try {
    await api.drafts.keep.mutate(sent(draft));
    if (drafting.state.draft === draft) drafting.update({ isKept: true, keepProblem: null });
  } catch (error) {
    drafting.update({ keepProblem: messageOf(error) });
    throw error;
  }
}

/** Shows another draft, or the open version. Nothing is deleted: call `keepNow` first to leave the last one whole. */
export function switchTo(draft: OwnDraft | null): void {
  hold(draft);
  drafting.update({ generation: drafting.state.generation + 1 });
  void refreshDrafts();
}

export function setText(text: string, base: Base): void {
  const { draft } = drafting.state;
  if (text === (draft ?? base).text) return;
  if (draft?.origin === null && draft.baseVersion === base.baseVersion && text === base.text) {
    hold(null);
    // If this fails, the draft is listed as unsaved, which is harmless.
    api.drafts.discard.mutate({ id: draft.id }).then(refreshDrafts, () => {});
    return;
  }
  const id = draft?.id ?? crypto.getRandomValues(new Uint32Array(3)).join('-');
  hold({ origin: null, baseVersion: base.baseVersion, ...draft, id, text });
}

export function rebase(text: string, baseVersion: number): void {
  const { draft } = drafting.state;
  if (draft) hold({ ...draft, text, baseVersion });
}

/** One after the other, each on the text as it then stands, so that none undoes another or what was typed meanwhile. */
export function editDraft(edit: DraftEdit, base: Base): Promise<void> {
  const count = (step: number): void => drafting.update({ editsUnderWay: drafting.state.editsUnderWay + step });
  const attempt = async (): Promise<void> => {
    const before = drafting.state.draft;
    const { text } = await api.drafts.edit.query({ draft: draftOrBase(before, base), edit });
    if (text.length > MAX_DRAFT_CHARACTERS) throw new Error('The setup would be too long. Move long masks into files.');
    return drafting.state.draft === before ? setText(text, base) : attempt();
  };
  count(1);
  const done = edits.then(attempt).finally(() => count(-1));
  edits = done.catch(() => {});
  return done;
}
