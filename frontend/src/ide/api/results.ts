/** What each kind of job gives. */

import type { Params } from "./requests";

export interface Results {
  data: DataInfo;
  fetch: { kind: "fetch"; name: string; downloaded: number; cached: number; bars: number };
  run: RunResult;
  sweep: SweepResult;
  walkforward: WalkResult;
  permute: PermuteResult;
  evolve: EvolveResult;
  idea: { kind: "idea"; source: string; claude: Spent };
  /** The figures are on the bars before the holdout. `after` is null if it cannot run. */
  refine: { kind: "refine"; source: string; before: Metrics; after: Metrics | null; claude: Spent };
}

export interface Bar {
  time: string;
  open: number;
  high: number;
  low: number;
  close: number;
  volume: number | null;
}

export interface DataInfo {
  kind: "data";
  format: string;
  symbol: string | null;
  /** Each part of a bar, with the name of its column. */
  columns: Record<string, string>;
  other_columns: string[];
  unused_columns: string[];
  date_format: string;
  timezone: string;
  decimal: string | null;
  bars: number;
  interval: string;
  bars_per_year: number;
  gaps: number;
  skipped: number;
  first: Bar;
  last: Bar;
  fingerprint: string;
  notes: string[];
  warnings: string[];
}

export type MetricName = keyof Metrics;

export interface Metrics {
  final_equity: number | null;
  total_return: number | null;
  cagr: number | null;
  calmar: number | null;
  sharpe: number | null;
  sortino: number | null;
  max_drawdown: number | null;
  trades: number;
  win_rate: number | null;
  profit_factor: number | null;
  exposure: number | null;
  ruined: boolean;
}

/** Consecutive bars. `to` is exclusive. */
export interface Span {
  from: number;
  to: number;
  first_time: string;
  last_time: string;
}

/** What every result on bars says. */
export interface Measured {
  engine: "cpu" | "gpu" | "reference";
  engine_name: string;
  /** The work alone, without the queue, reading bars or the verdict. */
  seconds: number;
  bars: number;
  bars_per_year: number;
  span: Span;
  /** Of the whole data set. */
  fingerprint: string;
}

/** A label and its text. */
export type Fact = [string, string];

export interface Verdict {
  conclusion: "no_edge" | "luck" | "unproven" | "likely_real";
  headline: string;
  points: Fact[];
}

export interface Bins {
  start: number;
  width: number;
  counts: number[];
}

export interface RunResult extends Measured {
  kind: "run";
  params: Params;
  warmup: number;
  metrics: Metrics;
  buy_and_hold: Metrics;
  /** Of the trades' profits, if there are any. */
  pnl: Bins | null;
  /** A year, a month from 1, and its return. */
  months: [number, number, number][];
  /** How far to trust it. It comes last, and not with `verdict: false`. */
  robustness: Fact[] | null;
}

export interface TopRow {
  row: number;
  params: Params;
  score: number | null;
  metrics: Metrics;
}

/** Each cell shows the best row that has its values of the one or two params in `map`. */
export interface Heat {
  params: string[];
  /** Rising. Past 256 values, or for random rows, each is the lowest of a group. */
  axes: number[][];
  /** The first param varies fastest. Null where no row passes `require` and has a score. */
  scores: (number | null)[];
  /** A cell's row is `fixed`, then its values on the axes, then its entry of each of `varying`. */
  fixed: Params;
  varying: Record<string, (number | null)[]>;
}

export interface Ranked extends Measured {
  rows: number;
  by: string;
  lowest_wins: boolean;
}

export interface SweepResult extends Ranked {
  kind: "sweep";
  planned_rows: number;
  ranked_rows: number;
  buy_and_hold: Metrics;
  /** Five by default. */
  top: TopRow[];
  heat: Heat | null;
  /** It comes last, and not with `verdict: false`, nor if no row was ranked. */
  verdict: Verdict | null;
}

export interface WalkResult extends Ranked {
  kind: "walkforward";
  /** A fold that chose no row has only `why_flat`. */
  folds: {
    train: Span;
    test: Span;
    params: Params | null;
    in_sample: Metrics | null;
    out_of_sample: Metrics | null;
    why_flat: string | null;
  }[];
  out_of_sample: Metrics;
  buy_and_hold: Metrics;
  efficiency: number | null;
  psr: number | null;
  verdict: Verdict;
}

export interface PermuteResult extends Ranked {
  kind: "permute";
  shuffles: number;
  as_good: number;
  p_value: number;
  best: TopRow;
  /** Of the best score on each shuffled history. */
  histogram: Bins | null;
  verdict: Verdict;
}

export interface Spent {
  calls: number;
  input_tokens: number;
  output_tokens: number;
}

export interface EvolveResult extends Measured {
  kind: "evolve";
  generations: {
    generation: number;
    best: number | null;
    mean: number | null;
    strategies: number;
    fit: number;
    mean_size: number;
    families: number;
  }[];
  /** Fittest first. Each source has its best row for defaults. */
  survivors: { source: string; fitness: number; size: number; family: string }[];
  /** This and the next three come once it has ended. */
  best: { source: string; params: Params; fitness: number; size: number } | null;
  search: Tested | null;
  holdout: Tested | null;
  verdict: Verdict | null;
  claude: Spent;
}

export interface Tested {
  span: Span;
  metrics: Metrics;
  buy_and_hold: Metrics;
}
