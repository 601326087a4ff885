import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from '@codemirror/commands';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { toml } from '@codemirror/legacy-modes/mode/toml';
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from '@codemirror/lint';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState, type Text } from '@codemirror/state';
import { EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from 'react';
import { type DraftReport, MAX_DRAFT_CHARACTERS } from '../../common/setup/editing.js';
import { tell } from '../engine/dialogue.js';

type Problem = DraftReport['problems'][number];

export interface TomlEditorHandle {
  /** Brings a line to the top; with a column, also puts the cursor there. */
  reveal: (line: number, column?: number) => void;
  undo: () => void;
  redo: () => void;
}

interface TomlEditorProps {
  text: string;
  /** Undefined while the text is being checked. */
  problems: readonly Problem[] | undefined;
  onChange: (text: string) => void;
  ref: Ref<TomlEditorHandle>;
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: tags.number, color: 'var(--warning)' },
  { tag: tags.atom, color: 'var(--accent)', fontWeight: '650' },
]);

const lengthLimit = EditorState.changeFilter.of(({ newDoc, docChanged }) => {
  if (!docChanged || newDoc.length <= MAX_DRAFT_CHARACTERS) return true;
  const text = `The editor takes ${MAX_DRAFT_CHARACTERS} characters. Move long masks into files.`;
  tell({ tone: 'error', title: 'That is too much text.', text });
  return false;
});

function rangeOf(doc: Text, line: number, column = 1): { from: number; to: number } {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return { from: Math.min(from + column - 1, to), to };
}

/** The smallest replacement, so that the cursor and the scroll position stay. */
function changeBetween(old: string, text: string): { from: number; to: number; insert: string } {
  let [from, tail] = [0, 0];
  const shorter = Math.min(old.length, text.length);
  while (from < shorter && old[from] === text[from]) from++;
  while (from + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

/** The setup's text, with its problems marked. Edits made through the form join its undo history. */
export function TomlEditor({ text, problems, onChange, ref }: TomlEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const isFollowing = useRef(false);
  const report = useEffectEvent(onChange);
  const firstText = useEffectEvent(() => text);

  useEffect(() => {
    const extensions = [
      lineNumbers(),
      lintGutter(),
      highlightActiveLine(),
      history(),
      search({ top: true }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      StreamLanguage.define(toml),
      syntaxHighlighting(colours),
      lengthLimit,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'Setup as TOML', tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !isFollowing.current) report(state.doc.toString());
      }),
    ];
    const created = (view.current = new EditorView({ doc: firstText(), extensions, parent: host.current! }));
    return () => created.destroy();
  }, []);

  useEffect(() => {
    const old = view.current!.state.doc.toString();
    if (old === text) return;
    const changes = changeBetween(old, text);
    const effects = EditorView.scrollIntoView(changes.from, { y: 'nearest', yMargin: 60 });
    isFollowing.current = true;
    view.current!.dispatch({ changes, effects, annotations: isolateHistory.of('full') });
    isFollowing.current = false;
  }, [text]);

  useEffect(() => {
    if (!problems) return;
    const { state } = view.current!;
    const diagnostics = problems.map(({ line, column, problem, remedy }): Diagnostic => ({
      ...rangeOf(state.doc, line, column),
      severity: 'error',
      message: `${problem}. ${remedy}.`,
    }));
    view.current!.dispatch(setDiagnostics(state, diagnostics));
  }, [problems]);

  useImperativeHandle(ref, () => ({
    reveal: (line, column) => {
      const { from } = rangeOf(view.current!.state.doc, line, column);
      const effects = EditorView.scrollIntoView(from, { y: 'start', yMargin: 40 });
      view.current!.dispatch({ selection: { anchor: from }, effects });
      if (column !== undefined) view.current!.focus();
    },
    undo: () => void undo(view.current!),
    redo: () => void redo(view.current!),
  }));

  return <div className="toml-editor" ref={host} />;
}
