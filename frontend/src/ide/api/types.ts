/**
 * The server's JSON. `schema.ts` is generated from its OpenAPI description, and this file pairs
 * each kind of job with its request and its result.
 * Times are UTC text, except in charts, where they are seconds since 1970.
 */

import type { Format } from "../../format";
import type * as api from "./schema";

export type * from "./schema";

export type Results = { [One in api.Outcome as One["kind"]]: One };

export type Job<K extends api.Kind = api.Kind> = Omit<api.Job, "kind" | "request" | "result"> & {
  kind: K;
  request: Extract<api.Request, { kind: K }> | null;
  result: Results[K] | null;
};

/** The results that are on bars, and so go into the history. */
export type Measured = Extract<api.Outcome, api.Measured>;
export type Ranked = Extract<Measured, { lowest_wins: boolean }>;
export type Entry = api.Entry & { kind: Measured["kind"] };
export type Kept = Entry & { request: api.Request; result: Measured; chart: Charted | null };

/** The keys that say which strategy is traded, on what, and how. */
export type Backtest = Omit<api.RunRequest, "kind" | "seed" | "verdict">;
export type Charted = Omit<api.Charted, "whole" | "marks"> & { whole: Pair; marks: Mark[] };
type Mark = api.Mark & { entry: Pair; exit: Pair };
type Pair = [number, number];
export type Diagnostic = api.Diagnostic & { severity: "error" | "warning" };
export type Checked = Omit<api.Checked, "diagnostics"> & { diagnostics: Diagnostic[] };
export type Server = api.Server & { engine: { kind: "cpu" | "gpu" | "reference" } };
export type MetricName = keyof api.Metrics;
export type Trade = api.NumberedTrade;
export type Language = Omit<api.Language, "metrics"> & {
  metrics: (api.MetricHelp & { name: MetricName; format: Format })[];
};
