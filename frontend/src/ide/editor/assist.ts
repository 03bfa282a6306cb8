/** Completion, and help on hover. */

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { el } from "../../dom";
import { language } from "../state/session";

interface Entry {
  name: string;
  signature: string;
  topic: string;
  help: string;
}

function card({ signature, topic, help }: Entry): HTMLElement {
  const words = help.split("`").map((part, at) => (at % 2 ? el("code", "", part) : part));
  const head = el("header", "", el("code", "", signature), el("span", "", topic));
  return el("div", "help-card", head, ...(help ? [el("p", "", ...words)] : []));
}

/** The names that the source declares, each with its line for a signature. */
function declaredIn(state: EditorState): Entry[] {
  const lines = state.doc
    .toString()
    .matchAll(/^[ \t]*((param|let|input|var|def)[ \t]+(\w+)[^#{\n]*)/gm);
  return [...lines].map(([, signature = "", topic = "", name = ""]) => ({
    name,
    signature,
    topic,
    help: "",
  }));
}

const isProse = (state: EditorState, at: number) =>
  ["comment", "string"].includes(syntaxTree(state).resolveInner(at, -1).name);

/** A built-in, or a function of the source. */
function callable(entry: Entry): Completion {
  const list = /\((.*?)\)/.exec(entry.signature)?.[1];
  const plain = { label: entry.name, info: () => card(entry) };
  if (list === undefined) return { ...plain, type: "constant" };
  const fields = (list.match(/\w+/g) ?? []).map((name) => `\${${name}}`);
  const template = `${entry.name}(${fields.join(", ")})\${}`;
  return snippetCompletion(template, { ...plain, type: "function", detail: `(${list})` });
}

function complete(context: CompletionContext) {
  const word = context.matchBefore(/\w+/);
  const isNaming = context.matchBefore(/\b(param|let|input|var|def)\s+\w*/);
  if (isNaming || isProse(context.state, context.pos)) return null;
  if (word ? /^\d/.test(word.text) : !context.explicit) return null;
  const own = declaredIn(context.state);
  const { builtins, keywords } = language.value;
  const options: Completion[] = [
    ...own.map((entry) =>
      entry.topic === "def"
        ? { ...callable(entry), boost: 2 }
        : { label: entry.name, type: "variable", detail: entry.topic, boost: 2 },
    ),
    ...builtins.filter(({ name }) => !own.some((one) => one.name === name)).map(callable),
    ...keywords.map((entry) => ({ label: entry.name, type: "keyword", info: () => card(entry) })),
  ];
  return { from: word?.from ?? context.pos, options, validFor: /^\w*$/ };
}

const hover = hoverTooltip(
  ({ state }, at) => {
    const range = state.wordAt(at);
    if (!range || isProse(state, range.to)) return null;
    const { builtins, keywords } = language.value;
    const word = state.sliceDoc(range.from, range.to);
    const entry = [...declaredIn(state), ...builtins, ...keywords].find(
      ({ name }) => name === word,
    );
    return entry ? { pos: range.from, end: range.to, create: () => ({ dom: card(entry) }) } : null;
  },
  { hideOnChange: true },
);

export const assist = [autocompletion({ override: [complete], icons: false }), hover];
