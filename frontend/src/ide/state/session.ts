/** The server that the page talks to, and how the page is laid out. */

import { effect, signal } from "@preact/signals";
import * as v from "valibot";
import type { Format } from "../../format";
import type { Language, Server } from "../api/types";
import { stored } from "./storage";

export const server = signal<Server | null>(null);
export const language = signal<Language>({ builtins: [], keywords: [], metrics: [], samples: [] });

/** The label and format of what rows are ranked by, which may be an expression. */
export function scoreOf(by: string): { label: string; format: Format } {
  return language.value.metrics.find(({ name }) => name === by) ?? { label: by, format: "ratio" };
}

export const VIEWS = [
  "run",
  "sweep",
  "walkforward",
  "permute",
  "evolve",
  "claude",
  "data",
  "history",
] as const;
export type View = (typeof VIEWS)[number];

export const view = stored<View>("view", v.picklist(VIEWS), "run");
export const sheet = signal<"open" | "shortcuts" | null>(null);
export const editorWidth = stored("editor", v.pipe(v.number(), v.minValue(0)), 420);
export const logEquity = stored("log-equity", v.boolean(), false);

export const THEMES = ["system", "light", "dark"] as const;
export const theme = stored<(typeof THEMES)[number]>("theme", v.picklist(THEMES), "system");

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
