/** CodeMirror, kept in step with the open draft. Each draft has its own undo history. */

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  tooltips,
} from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic as Found } from "../api/types";
import { checked } from "../state/compiler";
import { draft, edit } from "../state/drafts";
import { assist } from "./assist";
import { syntax } from "./syntax";

/** Marks a change that came from the draft, and so need not go back to it. */
const fromDraft = Annotation.define<true>();

let editor: EditorView | undefined;

/** Focuses the editor, with a place selected if one is given. */
export function focusEditor(place?: { from: number; to: number }): void {
  if (!editor) return;
  if (place && place.to <= editor.state.doc.length) {
    editor.dispatch({ selection: { anchor: place.from, head: place.to }, scrollIntoView: true });
  }
  editor.focus();
}

const stateOf = (doc: string) =>
  EditorState.create({
    doc,
    extensions: [
      [lineNumbers(), highlightActiveLine(), highlightActiveLineGutter(), highlightSpecialChars()],
      [history(), drawSelection(), bracketMatching(), closeBrackets(), syntax(), assist],
      EditorView.lineWrapping,
      tooltips({ parent: document.body }),
      placeholder("enter_long when close > sma(close, 50)"),
      EditorView.contentAttributes.of({ "aria-label": "Strategy source" }),
      // Tab otherwise leaves the editor, as a keyboard's user expects.
      keymap.of([{ key: "Tab", run: acceptCompletion }]),
      keymap.of(
        [closeBracketsKeymap, defaultKeymap, historyKeymap, searchKeymap, lintKeymap].flat(),
      ),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        const isTyped = docChanged && !transactions.some((one) => one.annotation(fromDraft));
        if (isTyped) edit({ source: state.doc.toString() });
      }),
    ],
  });

/** Only the part that differs, so that the cursor stays where it was. */
function changeBetween(old: string, text: string) {
  const most = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === text[from]) from++;
  while (tail < most - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

function underline({ severity, from, to, message, help, replacement }: Found): Diagnostic {
  const apply = (view: EditorView, from: number, to: number) =>
    view.dispatch({ changes: { from, to, insert: replacement ?? "" } });
  const actions = replacement === null ? [] : [{ name: `Use ${replacement}`, apply }];
  return { severity, from, to, message: help ? `${message}\n${help}` : message, actions };
}

export function Editor() {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const states = new Map<string, EditorState>();
    let shownId = draft.peek().id;
    const view = new EditorView({
      parent: host.current ?? undefined,
      state: stateOf(draft.peek().source),
    });
    editor = view;
    // The list of problems takes its room from the editor, and must not cover the line being typed.
    const resizing = new ResizeObserver(
      () => view.hasFocus && view.dispatch({ scrollIntoView: true }),
    );
    resizing.observe(view.dom);
    let underlined: unknown;
    const stop = effect(() => {
      const [{ id, source }, found] = [draft.value, checked.value];
      untracked(() => {
        if (id !== shownId) {
          states.set(shownId, view.state);
          view.setState(states.get(id) ?? stateOf(source));
          [shownId, underlined] = [id, null];
        }
        const old = view.state.doc.toString();
        if (old !== source) {
          view.dispatch({ changes: changeBetween(old, source), annotations: fromDraft.of(true) });
        }
        if (found && found !== underlined) {
          view.dispatch(setDiagnostics(view.state, found.diagnostics.map(underline)));
        }
        underlined = found;
      });
    });
    return () => {
      stop();
      resizing.disconnect();
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={host} />;
}
