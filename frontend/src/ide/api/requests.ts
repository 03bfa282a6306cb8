/** What can be asked for, and the job that answers. */

import type { Results } from "./results";
import type { Fault } from "./workspace";

/** Which bars, and how to read them. The options are those of `docs/data.md`. */
export interface DataRef {
  /** Without it, synthetic minutes, which take only `bars`, `resample` and `timezone`. */
  name?: string;
  /** How many synthetic minutes: 100,000 by default. */
  bars?: number;
  resample?: string;
  adjust?: boolean;
  repair?: boolean;
  symbol?: string;
  timezone?: string;
  date_format?: string;
  decimal?: string;
  columns?: string;
  interval?: string;
  sheet?: string;
}

export interface Settings {
  cash?: number;
  /** Fractions. */
  fee?: number;
  slippage?: number;
  /** A UTC date or time, or digits for a bar number. `to` is exclusive. */
  from?: string;
  to?: string;
  warmup?: number;
  bars_per_year?: number;
}

export type Params = Record<string, number>;

export interface Backtest {
  source: string;
  /** For errors and the history. */
  name?: string;
  /** Fixes params. */
  params?: Params;
  data?: DataRef;
  settings?: Settings;
}

/** Which rows a sweep tries, and how it ranks them. */
export interface Rows {
  range?: Record<string, { lo: number; hi: number; step?: number }>;
  /** The values of a range with no step: 10 by default. */
  points?: number;
  /** So many random rows, in place of the grid. */
  random?: number;
  seed?: number;
  /** A metric, an expression of metrics, or `plateau`. `sharpe` by default. */
  by?: string;
  where?: string;
  min_trades?: number;
}

/** Unknown keys are refused. */
export type Request =
  | { kind: "data"; data?: DataRef }
  | { kind: "fetch"; symbol: string; interval: string; market?: string; from?: string; to?: string }
  | ({ kind: "run"; verdict?: boolean } & Backtest)
  | ({ kind: "sweep"; rows?: Rows; map?: string[]; top?: number; verdict?: boolean } & Backtest)
  | ({
      kind: "walkforward";
      rows?: Rows;
      /** Or else `train` and `test`, as `180d` or a number of bars. */
      folds?: number;
      train?: string;
      test?: string;
      gap?: string;
      anchored?: boolean;
    } & Backtest)
  | ({ kind: "permute"; rows?: Rows; shuffles?: number } & Backtest)
  | {
      kind: "evolve";
      data?: DataRef;
      settings?: Settings;
      /** Sources for the first generation. */
      starts?: string[];
      population?: number;
      generations?: number;
      rows_each?: number;
      periods?: number;
      min_trades?: number;
      seed?: number;
      claude?: boolean;
      claude_every?: number;
      claude_calls?: number;
    }
  | { kind: "idea"; text: string }
  | ({ kind: "refine"; text: string } & Backtest);

export type Kind = Request["kind"];

/**
 * POST /jobs?wait=MS&live=KEY with a `Request` gives a `Job` as soon as it has a result or has
 *   ended, or after `wait`. A job with a `live` key replaces older ones with that key, and is not
 *   kept in the history. Other runs, sweeps, walk-forwards, permutation tests and searches are.
 *   What is wrong with a request may come as an HTTP error, or as the job's `error`.
 * GET /jobs/{id}?wait=MS&after=VERSION gives it once its version is later or it has ended, or after
 *   `wait`, which is at most 30,000.
 * GET /jobs gives the jobs that are not live, newest first, without `request` and `result`.
 * DELETE /jobs/{id} cancels, and gives the `Job`. A sweep or a permutation test keeps what it has
 *   finished. A search tests its best so far on the holdout.
 */
export interface Job<K extends Kind = Kind> {
  id: string;
  kind: K;
  state: "queued" | "running" | "done" | "failed" | "cancelled" | "replaced";
  /** It rises whenever the state or the result changes. */
  version: number;
  /** In words, such as "generation 3 of 20". */
  stage: string;
  /** From 0 to 1, where it is known. */
  progress: number | null;
  request: Extract<Request, { kind: K }> | null;
  /** It can come early: a run's or a sweep's before its verdict, a search's at each generation. */
  result: Results[K] | null;
  error: Fault | null;
  warnings: string[];
  /** Its place in the history. */
  history: number | null;
}
