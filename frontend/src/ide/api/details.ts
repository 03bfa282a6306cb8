/** A job's charts and trades, and the history. */

import type { Request } from "./requests";
import type { Metrics, Results, Verdict } from "./results";

/** A value a series at each time. */
export interface Lines {
  time: number[];
  values: (number | null)[][];
}

/**
 * GET /jobs/{id}/chart?from=SECONDS&to=SECONDS&columns=N, for a run, a walk-forward's tests or a
 * search's holdout. It has the extremes of each of up to 4,096 columns, and a bar beyond each end.
 */
export interface Charted {
  /** The first and last times of the whole account. */
  whole: [number, number];
  /** The bars in view. */
  bars: number;
  candles: Record<"time" | "open" | "high" | "low" | "close", number[]>;
  /** The strategy's, then buy-and-hold's. */
  equity: Lines;
  drawdown: Lines;
  /** One series each. `overlay` says that its values are of the size of the prices. */
  plots: { label: string; overlay: boolean; lines: Lines }[];
  /** The trades in view, or the 2,000 that made or lost the most. An end is a time and a price. */
  marks: { short: boolean; won: boolean; entry: [number, number]; exit: [number, number] }[];
  trades: number;
}

/**
 * GET /jobs/{id}/trades?sort=KEY&descending=true&offset=N&limit=N, with up to 1,000 a page. Any key
 * of a trade sorts. GET /jobs/{id}/export is a CSV attachment of those trades, or of a sweep's rows.
 */
export interface TradePage {
  total: number;
  trades: Trade[];
}

export interface Trade {
  /** From 1, oldest first. */
  number: number;
  side: "long" | "short";
  entry_bar: number;
  exit_bar: number;
  entry_time: string;
  exit_time: string;
  entry_price: number;
  exit_price: number;
  qty: number;
  pnl: number;
  reason: string;
  mfe: number;
  mae: number;
}

/**
 * GET /history?before=ID&limit=N gives `Entry[]`, newest first, 100 by default.
 * GET /history/{id} gives `Kept`. DELETE /history/{id} gives 204.
 */
export interface Entry {
  id: number;
  time: string;
  kind: "run" | "sweep" | "walkforward" | "permute" | "evolve";
  name: string;
  /** Null for synthetic bars. */
  data: string | null;
  fingerprint: string;
  /** The run's, the best row's, or those out of sample. */
  metrics: Metrics | null;
  conclusion: Verdict["conclusion"] | null;
}

export interface Kept extends Entry {
  request: Request;
  result: Results[Entry["kind"]];
  /** The whole account as it was drawn, for a run, a walk-forward or a search. */
  chart: Charted | null;
}
