/** The server, the language, and the files that it keeps. */

import type { Format } from "../../format";
import type { MetricName } from "./results";

/** The body of every answer that is not 2xx is `{ error: Fault }`. */
export interface Fault {
  kind:
    | "compile" // 400: the message has the caret text
    | "input" // 400, 405, 413, 415
    | "denied" // 401 without the token, 403 for another site
    | "not_found" // 404
    | "conflict" // 409: the name is taken, or the file has changed
    | "gone" // 410: a job's details were let go, so run it again
    | "busy" // 429: the queue is full
    | "system"; // 500
  message: string;
  /** The request's options that the message names, with any values that it offers for them. */
  asks: { option: string; values: string[] }[];
}

/** GET /server */
export interface Server {
  version: string;
  /** The one that sweeps. A lone backtest may take the CPU. */
  engine: { kind: "cpu" | "gpu" | "reference"; name: string; reason: string | null };
  claude: boolean;
  /** The folder of strategies, data and history. */
  home: string;
  max_upload_bytes: number;
}

/** GET /language */
export interface Language {
  /** `help` is Markdown with only `code` spans. A value's signature has no brackets. */
  builtins: { name: string; signature: string; topic: string; help: string }[];
  /** Statements' words, `and`, `or`, `not`, and the names of settings. `signature` is an example. */
  keywords: { name: string; signature: string; topic: string; help: string }[];
  metrics: {
    name: MetricName;
    label: string;
    format: Format;
    lowest_wins: boolean;
    help: string;
  }[];
  samples: { name: string; about: string; source: string }[];
}

/** POST /check with `{ source }`. Errors in the source are no fault: it answers 200. */
export interface Checked {
  diagnostics: Diagnostic[];
  /** The canonical layout, if the source parses. */
  formatted: string | null;
  /** If it compiles. */
  outline: { params: Param[]; grid: number; warmup: number } | null;
}

export interface Diagnostic {
  severity: "error" | "warning";
  /** In UTF-16 code units. */
  from: number;
  to: number;
  message: string;
  help: string | null;
  /** Text that probably belongs there. */
  replacement: string | null;
}

export interface Param {
  name: string;
  default: number;
  lo: number | null;
  hi: number | null;
  step: number | null;
  /** It is a length or a delay, so only whole numbers differ. */
  whole: boolean;
  /** How many values it has in the grid. */
  values: number;
}

/**
 * GET /strategies gives `StrategyFile[]`, by name. A name has no `.dsl`.
 * GET /strategies/{name} gives `Saved`.
 * PUT /strategies/{name} with `{ source, revision }` gives `Saved`. `revision` is that of the text
 *   being replaced, or null for a new file. Anything else is a conflict.
 * PATCH /strategies/{name} with `{ name }` renames, and gives `Saved`.
 * DELETE /strategies/{name}?revision= gives 204.
 */
export interface StrategyFile {
  name: string;
  modified: string;
}

export interface Saved {
  name: string;
  source: string;
  revision: string;
}

/**
 * GET /data gives `DataFile[]`, those given to `host serve --data` first.
 * PUT /data/{name} with the file as its body gives `DataFile`, or a conflict.
 * DELETE /data/{name} gives 204, and only for an upload.
 */
export interface DataFile {
  name: string;
  origin: "given" | "upload" | "fetched";
  bytes: number;
}
