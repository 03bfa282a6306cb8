/** Small things in words. */

import type { Clock } from "../../clock";
import { format } from "../../format";
import type { DataRef, Kind, Span, Verdict } from "../api/types";

export const count = (how: number, one: string, many = `${one}s`) =>
  `${format(how, "count")} ${how === 1 ? one : many}`;

export function duration(seconds: number): string {
  if (seconds < 0.00995) return `${(seconds * 1000).toFixed(1)} ms`;
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "KB", "MB", "GB"][power]}`;
}

/** The server's times are UTC, whether or not they say so. */
export function secondsOf(time: string): number {
  const text = time.trim().replace(" ", "T");
  return Date.parse(text.includes("T") && !text.endsWith("Z") ? `${text}Z` : text) / 1000;
}

export const when = (time: string, clock?: Clock) => format(secondsOf(time), "time", clock);
export const day = (time: string, clock?: Clock) => when(time, clock).slice(0, 10);
export const between = (span: Span, clock?: Clock) =>
  `${day(span.first_time, clock)} to ${day(span.last_time, clock)}`;

export const dataName = (data?: DataRef) => data?.name ?? "Synthetic";

export const KINDS: Record<Kind, string> = {
  data: "Reading",
  fetch: "Fetch",
  run: "Backtest",
  sweep: "Sweep",
  walkforward: "Walk-forward",
  permute: "Permutation test",
  validate: "Validation",
  evolve: "Evolution",
  idea: "Idea",
  refine: "Refinement",
};

export const CONCLUSIONS: Record<Verdict["conclusion"], string> = {
  no_edge: "No edge",
  luck: "Luck",
  unproven: "Unproven",
  likely_real: "Likely real",
};

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
