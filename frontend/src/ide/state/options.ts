/** The views' forms. What is undefined is left to the server, or worked out. */

import * as v from "valibot";
import { stored } from "./storage";

const [text, number, flag] = [
  v.optional(v.string()),
  v.optional(v.number()),
  v.optional(v.boolean()),
];

function form<Entries extends v.ObjectEntries>(key: string, entries: Entries) {
  const schema = v.object(entries);
  return stored(key, schema, v.parse(schema, {}));
}

const ranking = { by: text, min_trades: number, where: text, points: number };

export const sweepForm = form("sweep", {
  ...ranking,
  x: text,
  /** Null for a line over `x` alone. */
  y: v.optional(v.nullable(v.string())),
  /** The params off the map are swept too, and not held at their sliders. */
  all: flag,
  follow: v.optional(v.picklist(["quick", "always", "never"]), "quick"),
});

/** The search that a walk-forward and a permutation test repeat. */
export const searchForm = form("search", {
  ...ranking,
  random: number,
  seed: number,
  held: v.optional(v.array(v.string()), []),
});

export const walkForm = form("walk", {
  folds: number,
  train: text,
  test: text,
  gap: text,
  anchored: flag,
});

export const permuteForm = form("permute", { shuffles: number });

export const evolveForm = form("evolve", {
  population: number,
  generations: number,
  rows_each: number,
  periods: number,
  min_trades: number,
  seed: number,
  claude: flag,
  claude_every: number,
  claude_calls: number,
  /** The open strategy joins the first generation. */
  seeded: flag,
});

export const fetchForm = form("fetch", {
  symbol: v.optional(v.string(), "BTCUSDT"),
  interval: v.optional(v.string(), "1h"),
  market: v.optional(v.string(), "spot"),
  from: v.optional(v.string(), `${new Date().getUTCFullYear() - 1}-01`),
  to: text,
});

export const claudeForm = form("claude", {
  kind: v.optional(v.picklist(["idea", "refine"]), "idea"),
  text: v.optional(v.string(), ""),
});
