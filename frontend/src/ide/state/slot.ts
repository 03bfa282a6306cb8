/** One kind of job as a view sees it: what is being worked on, and the last result. */

import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import * as v from "valibot";
import { api, faultOf, isKind, isOpen, Refusal, type RequestOf, refusal } from "../api/client";
import type { Fault, Job, Kept, Kind, Results } from "../api/types";
import { canonical } from "../logic/canonical";
import { edition } from "./market";
import { complain } from "./notices";
import { randomId, stored } from "./storage";

/** Progress does not wake a wait, so this is how often it is seen. */
const POLL_MS = 400;
const RETRIES = 5;
/** Each page has live keys of its own, so that two tabs do not replace each other's jobs. */
const PAGE = randomId();

export interface Shown<K extends Kind> {
  /** Null for a result from the history. */
  id: string | null;
  key: string;
  request: RequestOf<K>;
  result: Results[K];
  warnings: string[];
  state: Job["state"];
  /** Its entry, once it has gone into the history. */
  history?: number | null;
  kept?: Kept;
}

export interface Work {
  id: string | null;
  live: boolean;
  /** Made while a slider moves, and so without a verdict. */
  hurried: boolean;
  /** It has a result, though more may come. */
  answered: boolean;
  stopping: boolean;
  stage: string;
  progress: number | null;
}

/** It rises when a job that is not live starts or ends. */
export const jobEvents = signal(0);
const announce = () => {
  jobEvents.value = jobEvents.peek() + 1;
};

const Remembered = v.nullable(v.object({ id: v.string(), key: v.string() }));

export class Slot<K extends Kind> {
  readonly shown = signal<Shown<K> | null>(null);
  readonly work = signal<Work | null>(null);
  readonly fault = signal<Fault | null>(null);
  /** The result is not for what the editor and the forms now say. */
  readonly stale = computed(() => {
    const shown = this.shown.value;
    return shown !== null && shown.key !== this.wantedKey.value;
  });
  /** Gets what must appear together with a result, and returns how to show it. */
  prepare?: (job: Job<K>) => Promise<() => void>;

  private readonly wantedKey = computed(() => this.wanted.value && this.keyOf(this.wanted.value));
  private readonly remembered;
  private asked: { key: string; hurried: boolean } | null = null;
  private tracking = new AbortController();
  private renewal: { of: Shown<K>["result"]; id: Promise<string> } | null = null;

  /** `wanted` is null while there is nothing valid to ask. Only its `essence` makes a result stale. */
  constructor(
    readonly kind: K,
    readonly wanted: ReadonlySignal<RequestOf<K> | null>,
    private readonly essence = (request: RequestOf<K>): object => ({ ...request, name: null }),
  ) {
    this.remembered = stored(`job.${kind}`, Remembered, null);
  }

  private keyOf(request: RequestOf<K>): string {
    return `${edition.value} ${canonical({ ...this.essence(request), verdict: null })}`;
  }

  /** A job that was asked for by name is under way, and must not be pushed aside. */
  get occupied(): boolean {
    const work = this.work.value;
    return work !== null && !work.live && (!work.answered || this.kind === "evolve");
  }

  /** Starts a job that is not live, and so goes into the history. */
  start(request = this.wanted.peek()): void {
    if (request && !this.occupied) this.send(request, false, false);
  }

  /** Asks for what is wanted as a live job, if that is new. An effect calls it again as work ends. */
  follow(hurried = false): void {
    const [request, key, work] = [this.wanted.value, this.wantedKey.value, this.work.value];
    if (!request || this.occupied) return;
    const isSame = key === this.asked?.key;
    if (isSame && (hurried || !this.asked?.hurried)) return;
    // Replacing it at every movement would never let one finish.
    if (work?.hurried && (hurried || isSame)) return;
    this.send(request, true, hurried);
  }

  /** Asks again, though nothing has changed. */
  retry(): void {
    const request = this.wanted.peek();
    if (request) this.send(request, ["data", "run", "sweep"].includes(this.kind), false);
  }

  cancel(): void {
    const work = this.work.peek();
    if (!work) return;
    this.work.value = { ...work, stopping: true };
    if (work.id) api.cancel(work.id).catch(complain);
  }

  /** Takes up this tab's last job again after a reload, if the server still has it. */
  resume(jobs: Job[]): void {
    const own = jobs.filter(({ kind }) => kind === this.kind);
    const job = own.find(({ id }) => id === this.remembered.peek()?.id) ?? own.find(isOpen);
    // A finished backtest is as quickly run again, and a finished fetch has nothing to show.
    if (job && (isOpen(job) || !["run", "fetch"].includes(this.kind))) this.adopt(job.id);
  }

  adopt(id: string): void {
    if (this.work.peek()?.id === id) return;
    const known = this.remembered.peek();
    const key = known?.id === id ? known.key : null;
    this.asked = key === null ? null : { key, hurried: false };
    void this.track((signal) => api.job<K>(id, {}, signal), key, false, false);
  }

  /** Shows a result from the history as the answer to what is wanted now. */
  showKept(kept: Kept): void {
    this.clear();
    const key = this.wantedKey.peek() ?? "";
    const [request, result] = [kept.request as RequestOf<K>, kept.result as Results[K]];
    this.asked = { key, hurried: false };
    this.shown.value = { id: null, key, request, result, warnings: [], state: "done", kept };
  }

  /** Stops watching. A job that is under way goes on, and stays in the list of jobs. */
  clear(): void {
    this.tracking.abort();
    this.asked = null;
    batch(() => {
      for (const part of [this.shown, this.work, this.fault, this.remembered]) part.value = null;
    });
  }

  /** Reads the shown job's details. If a backtest's are gone, it is quietly run again. */
  async details<T>(read: (id: string) => Promise<T>): Promise<T> {
    const shown = this.shown.peek();
    const gone = refusal("gone", "The server no longer has this result's details. Run it again.");
    if (!shown) throw gone;
    const renewed = this.renewal?.of === shown.result ? this.renewal : null;
    try {
      const id = renewed ? await renewed.id : shown.id;
      if (id) return await read(id);
    } catch (error) {
      if (!isKind(error, "gone", "not_found")) throw error;
    }
    if (this.kind !== "run" || this.shown.peek()?.result !== shown.result) throw gone;
    // The chart and the table may both get here, and then share one job.
    if (!this.renewal || this.renewal === renewed || this.renewal.of !== shown.result) {
      this.renewal = { of: shown.result, id: runAgain(shown as unknown as Shown<"run">) };
    }
    return read(await this.renewal.id);
  }

  private send(request: RequestOf<K>, live: boolean, hurried: boolean): void {
    const key = this.keyOf(request);
    this.asked = { key, hurried };
    const body = hurried ? { ...request, verdict: false } : request;
    const query = live ? { live: `${PAGE}-${this.kind}`, wait: POLL_MS } : { wait: 0 };
    if (live) this.remembered.value = null;
    void this.track((signal) => api.start<K>(body, query, signal), key, live, hurried, request);
  }

  private async track(
    begin: (signal: AbortSignal) => Promise<Job<K>>,
    knownKey: string | null,
    live: boolean,
    hurried: boolean,
    sent?: RequestOf<K>,
  ): Promise<void> {
    this.tracking.abort();
    this.tracking = new AbortController();
    const { signal } = this.tracking;
    const work = {
      id: null,
      live,
      hurried,
      answered: false,
      stopping: false,
      stage: "",
      progress: null,
    };
    batch(() => {
      this.work.value = work;
      if (!live) this.fault.value = null;
    });
    try {
      let job = await begin(signal);
      if (signal.aborted) return;
      const request = (sent ?? job.request) as RequestOf<K>;
      const key = knownKey ?? this.keyOf(request);
      this.asked = { key, hurried };
      if (!live) {
        this.remembered.value = { id: job.id, key };
        announce();
      }
      if (this.work.peek()?.stopping) await api.cancel(job.id);
      for (let seen = -1; ; job = await poll(job, signal)) {
        const { id, result, warnings, state, stage, progress, history } = job;
        const isNew = result !== null && job.version !== seen && state !== "replaced";
        const show = isNew ? await this.prepare?.(job) : undefined;
        if (signal.aborted) return;
        seen = job.version;
        batch(() => {
          if (isNew) {
            this.shown.value = { id, key, request, result, warnings, state, history };
            this.fault.value = null;
            show?.();
          }
          const stopping = this.work.peek()?.stopping ?? false;
          this.work.value = { ...work, id, answered: result !== null, stopping, stage, progress };
        });
        if (!isOpen(job)) break;
      }
      if (job.error && job.state === "failed") throw new Refusal(job.error);
      // An older request of this page overtook it on the way to the server.
      if (job.state === "replaced") this.asked = null;
    } catch (error) {
      if (!signal.aborted) this.fault.value = faultOf(error);
    } finally {
      if (!signal.aborted) this.work.value = null;
      if (!live) announce();
    }
  }
}

/** The job's next state. A dropped connection does not end a long job, so it is tried again. */
async function poll<K extends Kind>(job: Job<K>, signal?: AbortSignal): Promise<Job<K>> {
  for (let tries = 1; ; tries++) {
    try {
      return await api.job<K>(job.id, { wait: POLL_MS, after: job.version }, signal);
    } catch (error) {
      if (signal?.aborted || tries === RETRIES || !isKind(error, "system")) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

async function runAgain({ request, result }: Shown<"run">): Promise<string> {
  const query = { live: `${PAGE}-again`, wait: POLL_MS };
  let job = await api.start<"run">({ ...request, verdict: false }, query);
  while (isOpen(job)) job = await poll(job);
  if (job.error) throw new Refusal(job.error);
  const isSame = (key: "fingerprint" | "metrics") =>
    canonical(job.result?.[key]) === canonical(result[key]);
  if (isSame("fingerprint") && isSame("metrics")) return job.id;
  throw refusal(
    "gone",
    "This backtest no longer gives the same result, so it has no details. Run it again.",
  );
}
