/** The server's routes as functions. Each throws a `Refusal` for an answer that is not 2xx. */

import type {
  Charted,
  Checked,
  DataFile,
  Entry,
  Fault,
  Job,
  Kept,
  Kind,
  Language,
  Request,
  Saved,
  Server,
  StrategyFile,
  TradePage,
} from "./types";

export type RequestOf<K extends Kind> = Extract<Request, { kind: K }>;

export class Refusal extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export const refusal = (kind: Fault["kind"], message: string) =>
  new Refusal({ kind, message, asks: [] });

export function faultOf(error: unknown): Fault {
  if (error instanceof Refusal) return error.fault;
  return refusal("system", error instanceof Error ? error.message : String(error)).fault;
}

export const isKind = (error: unknown, ...kinds: Fault["kind"][]) =>
  error instanceof Refusal && kinds.includes(error.fault.kind);

type Query = Record<string, string | number | boolean | undefined>;

interface Call {
  query?: Query;
  body?: object;
  signal?: AbortSignal;
}

async function send(method: string, path: string, { query = {}, body, signal }: Call = {}) {
  const pairs = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(pairs.map(([key, value]) => [key, String(value)]));
  const init: RequestInit = { method, signal };
  if (body) {
    const isFile = body instanceof Blob;
    init.body = isFile ? body : JSON.stringify(body);
    init.headers = { "content-type": isFile ? "application/octet-stream" : "application/json" };
  }
  const answer = await fetch(`/api/v1${path}${search.size > 0 ? `?${search}` : ""}`, init).catch(
    () => {
      throw refusal("system", "The server does not answer. Is `host serve` still running?");
    },
  );
  if (answer.ok) return answer;
  const fault: Fault | undefined = (await answer.json().catch(() => null))?.error;
  throw fault?.message
    ? new Refusal(fault)
    : refusal("system", `The server answered ${method} ${path} with status ${answer.status}.`);
}

const json = async <T>(method: string, path: string, call?: Call): Promise<T> =>
  (await send(method, path, call)).json();

const strategy = (name: string) => `/strategies/${encodeURIComponent(name)}`;
const dataFile = (name: string) => `/data/${encodeURIComponent(name)}`;

export const api = {
  server: () => json<Server>("GET", "/server"),
  language: () => json<Language>("GET", "/language"),
  check: (source: string) => json<Checked>("POST", "/check", { body: { source } }),

  strategies: () => json<StrategyFile[]>("GET", "/strategies"),
  strategy: (name: string) => json<Saved>("GET", strategy(name)),
  save: (name: string, source: string, revision: string | null) =>
    json<Saved>("PUT", strategy(name), { body: { source, revision } }),
  rename: (old: string, name: string) => json<Saved>("PATCH", strategy(old), { body: { name } }),
  deleteStrategy: (name: string, revision: string) =>
    send("DELETE", strategy(name), { query: { revision } }),

  data: () => json<DataFile[]>("GET", "/data"),
  upload: (name: string, body: Blob) => json<DataFile>("PUT", dataFile(name), { body }),
  deleteData: (name: string) => send("DELETE", dataFile(name)),

  start: <K extends Kind>(body: RequestOf<K>, query: Query, signal?: AbortSignal) =>
    json<Job<K>>("POST", "/jobs", { body, query, signal }),
  job: <K extends Kind>(id: string, query?: Query, signal?: AbortSignal) =>
    json<Job<K>>("GET", `/jobs/${id}`, { query, signal }),
  jobs: () => json<Job[]>("GET", "/jobs"),
  cancel: (id: string) => json<Job>("DELETE", `/jobs/${id}`),
  chart: (id: string, query: Query) => json<Charted>("GET", `/jobs/${id}/chart`, { query }),
  trades: (id: string, query: Query) => json<TradePage>("GET", `/jobs/${id}/trades`, { query }),
  exported: async (id: string) => (await send("GET", `/jobs/${id}/export`)).blob(),

  history: (query: Query) => json<Entry[]>("GET", "/history", { query }),
  kept: (id: number) => json<Kept>("GET", `/history/${id}`),
  forget: (id: number) => send("DELETE", `/history/${id}`),
};

export const isOpen = ({ state }: Pick<Job, "state">) => state === "queued" || state === "running";
