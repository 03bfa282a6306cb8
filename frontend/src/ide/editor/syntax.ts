/** Highlighting, from the compiler's own table of names. */

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { highlightCode, tags } from "@lezer/highlight";
import { computed } from "@preact/signals";
import { language } from "../state/session";

const grammar = computed(() => {
  const { builtins, keywords } = language.value;
  const kinds = new Map<string, string>([
    ...builtins.map(
      ({ name, signature }) => [name, signature.includes("(") ? "macroName" : "atom"] as const,
    ),
    ...keywords.map(({ name }) => [name, "keyword"] as const),
  ]);
  return StreamLanguage.define<{ declaring: boolean }>({
    startState: () => ({ declaring: false }),
    token(stream, state) {
      if (stream.eatSpace()) return null;
      const { declaring } = state;
      state.declaring = false;
      if (stream.match(/^#.*/)) return "comment";
      if (stream.match(/^"[^"]*"?/)) return "string";
      if (stream.match(/^(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][+-]?\d+)?/)) return "number";
      if (!stream.match(/^\w+/)) return /[-+*/<>=!:]/.test(stream.next() ?? "") ? "operator" : null;
      if (declaring) return "variableName.definition";
      state.declaring = ["param", "let", "input", "var", "def"].includes(stream.current());
      return kinds.get(stream.current()) ?? "variableName";
    },
    languageData: {
      commentTokens: { line: "#" },
      closeBrackets: { brackets: ["(", "[", "{", '"'] },
    },
  });
});

const style = HighlightStyle.define([
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.keyword, class: "code-keyword" },
  { tag: tags.macroName, class: "code-function" },
  { tag: tags.atom, class: "code-value" },
  { tag: [tags.number, tags.string], class: "code-literal" },
  { tag: tags.operator, class: "code-operator" },
  { tag: tags.definition(tags.variableName), class: "code-declared" },
]);

export const syntax = (): Extension => [grammar.value, syntaxHighlighting(style)];

/** A source as pieces of text, each with its classes. */
export function highlighted(source: string): [text: string, classes: string][] {
  const pieces: [string, string][] = [];
  const put = (text: string, classes = "") => pieces.push([text, classes]);
  highlightCode(source, grammar.value.parser.parse(source), style, put, () => put("\n"));
  return pieces;
}
