/** A report's data, as `host/lib/src/report` writes it. */

import type { HeatMap } from "../charts/cells";
import type { Lines } from "../charts/equity";
import type { Fold } from "../charts/folds";
import type { Bins } from "../charts/histogram";
import type { Month } from "../charts/months";
import type { Candles, TradeMark } from "../charts/price";
import type { Plotted } from "../charts/series";
import type { Clock } from "../clock";
import type { Format, Value } from "../format";

export interface Page {
  kind: string;
  title: string;
  subtitle: string;
  version: string;
  clock: Clock;
  verdict: Verdict | null;
  sections: { title: string; note: string; block: Block }[];
}

/** A label and its text. */
export type Fact = [string, string];

export interface Verdict {
  conclusion: "no_edge" | "luck" | "unproven" | "likely_real";
  headline: string;
  points: Fact[];
}

export interface Figure {
  name: string;
  format: Format;
  own: number | null;
  holding: number | null;
}

export type Block =
  | { kind: "code"; text: string }
  | { kind: "facts"; facts: Fact[] }
  | { kind: "figures"; figures: Figure[] }
  | { kind: "table"; columns: [string, Format][]; rows: Value[][] }
  | { kind: "equity" | "drawdown"; lines: Lines }
  | { kind: "plot"; lines: Plotted }
  | { kind: "price"; candles: Candles; trades: TradeMark[] }
  | { kind: "months"; months: Month[] }
  | { kind: "folds"; folds: Fold[] }
  | { kind: "heat"; maps: HeatMap[]; score: string; format: Format; lowestWins: boolean }
  | { kind: "histogram"; bins: Bins; mark: number; format: Format };
