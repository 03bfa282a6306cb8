/** Each kind of job: the request that the editor and the forms add up to, and when it is made. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { api, isOpen, type RequestOf } from "../api/client";
import type { Job, Kind, Param } from "../api/types";
import { axesOf, pointsFor, QUICK_WORK, rowsOf } from "../logic/grid";
import { hasRange, valueIn } from "../logic/params";
import { count } from "../logic/words";
import { compiles, dragging, params, values } from "./compiler";
import { draftName, source } from "./drafts";
import { chooseData, data, edition, listData, settings } from "./market";
import { complain, tell } from "./notices";
import {
  claudeForm,
  evolveForm,
  fetchForm,
  permuteForm,
  searchForm,
  sweepForm,
  walkForm,
} from "./options";
import { server, view } from "./session";
import { jobEvents, Slot } from "./slot";
import { Viewport } from "./viewport";

/** A sweep that should take no longer follows the typing. */
const QUICK_SECONDS = 2;

function slot<K extends Kind>(
  kind: K,
  fields: () => Omit<RequestOf<K>, "kind"> | null,
  essence?: (request: RequestOf<K>) => object,
): Slot<K> {
  const wanted = computed(() => {
    const own = fields();
    return own && ({ kind, ...own } as RequestOf<K>);
  });
  return new Slot(kind, wanted, essence);
}

const market = () => ({ data: data.value, settings: settings.value });

/** The open strategy with every param but those `swept` at its slider. */
function backtest(swept: Param[] = []) {
  if (!compiles.value) return null;
  const held = params.value.filter((param) => !swept.includes(param));
  const fixed = Object.fromEntries(held.map((param) => [param.name, valueIn(values.value, param)]));
  return { source: source.value, name: draftName.value, params: fixed, ...market() };
}

const reading = slot("data", () => ({ data: data.value }));
/** How the chosen bars were understood, once that is known. */
export const dataInfo = computed(() =>
  reading.stale.value ? null : (reading.shown.value?.result ?? null),
);

export const ranged = computed(() => params.value.filter(hasRange));
const quickWork = () => QUICK_WORK[server.value?.engine.kind ?? "cpu"];

export const sweepPlan = computed(() => {
  const form = sweepForm.value;
  const map = axesOf(ranged.value, form.x, form.y);
  const swept = ranged.value.filter(({ name }) => form.all || map.includes(name));
  const bars = reading.shown.value?.result.bars ?? 1;
  const usualPoints = pointsFor(swept, quickWork() / bars);
  const points = form.points ?? usualPoints;
  const rows = rowsOf(swept, points);
  return { map, swept, usualPoints, points, rows, work: rows * bars };
});

export const searchPlan = computed(() => {
  const { held, random, points } = searchForm.value;
  const swept = ranged.value.filter(({ name }) => !held.includes(name));
  return { swept, rows: random ?? rowsOf(swept, points ?? 10) };
});

function search() {
  const [{ held, ...rows }, own] = [searchForm.value, backtest(searchPlan.value.swept)];
  return own && { ...own, rows };
}

export const slots = {
  data: reading,
  fetch: slot("fetch", () => ({
    ...fetchForm.value,
    symbol: fetchForm.value.symbol.toUpperCase(),
  })),
  run: slot("run", () => backtest()),
  sweep: slot("sweep", () => {
    const [{ map, swept, points }, { by, min_trades, where }] = [sweepPlan.value, sweepForm.value];
    const own = backtest(swept);
    // The grid depends on the number of bars, so it waits until they are read or refused.
    const isRead = sweepForm.value.points || dataInfo.value || reading.fault.value;
    return own && isRead && map.length > 0
      ? { ...own, map, rows: { points, by, min_trades, where } }
      : null;
  }),
  walkforward: slot("walkforward", () => {
    const [own, form] = [search(), walkForm.value];
    return own && { ...own, ...form, folds: form.train || form.test ? undefined : form.folds };
  }),
  permute: slot("permute", () => {
    const own = search();
    return own && { ...own, ...permuteForm.value };
  }),
  evolve: slot(
    "evolve",
    () => {
      const { seeded, claude, claude_every, claude_calls, ...sizes } = evolveForm.value;
      const guide = claude && server.value?.claude ? { claude, claude_every, claude_calls } : {};
      return { ...market(), ...sizes, ...guide, starts: seeded ? [source.value] : undefined };
    },
    // Loading a survivor changes the open strategy, and the search is none the worse for it.
    ({ data, settings }) => ({ data, settings }),
  ),
  idea: slot(
    "idea",
    () => ({ text: claudeForm.value.text }),
    () => ({}),
  ),
  refine: slot(
    "refine",
    () => {
      const own = backtest(params.value);
      return own && { ...own, text: claudeForm.value.text };
    },
    ({ source }) => ({ source }),
  ),
};

export const viewports = {
  run: new Viewport(slots.run),
  walkforward: new Viewport(slots.walkforward),
  evolve: new Viewport(slots.evolve),
};

/** Whether the heat map follows edits: by the form, or by the pace of the last sweep. */
export const sweepIsLive = computed(() => {
  const [{ follow }, { work }] = [sweepForm.value, sweepPlan.value];
  if (follow !== "quick") return follow === "always";
  const last = slots.sweep.shown.value?.result;
  if (!last || last.rows === 0) return work <= QUICK_SECONDS * quickWork();
  // Most of a tiny sweep's time is overhead, so it says little about a large one.
  if (last.seconds < 0.1 && work <= QUICK_SECONDS * quickWork()) return true;
  const cells = Math.max(last.planned_rows, last.heat?.scores.length ?? 0);
  const done = cells * (last.rows / last.planned_rows) * last.bars;
  return (last.seconds * work) / done <= QUICK_SECONDS;
});

/** The server's jobs that are not live, whichever tab started them. */
export const jobs = signal<Job[]>([]);

export function keepFollowing(): void {
  for (const one of Object.values(slots)) one.resume(jobs.peek());
  effect(() => slots.data.follow());
  // The server reads a file again when it changes on disk, and a backtest is the first to show it.
  effect(() => {
    const [run, known] = [slots.run.shown.value, dataInfo.peek()];
    if (!run || run.kept || !known || slots.run.stale.peek()) return;
    if (run.result.fingerprint !== known.fingerprint) untracked(() => slots.data.retry());
  });
  effect(() => {
    if (view.value === "run" || view.value === "sweep")
      slots.run.follow(dragging.value || view.value === "sweep");
  });
  effect(() => {
    if (view.value === "sweep" && sweepIsLive.value) slots.sweep.follow(dragging.value);
  });

  const ticks = signal(0);
  effect(() => {
    if (jobEvents.value + ticks.value === 0 && !jobs.peek().some(isOpen)) return;
    let [timer, isLatest] = [0, true];
    const update = (all: Job[]) => {
      if (!isLatest) return;
      jobs.value = all;
      if (all.some(isOpen)) timer = window.setTimeout(() => ticks.value++, 1000);
    };
    // A view that is waiting reports a server that has gone.
    api.jobs().then(update, () => update([]));
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  });

  effect(() => {
    const fetched = slots.fetch.shown.value;
    if (fetched?.state !== "done") return;
    const { name, bars, downloaded } = fetched.result;
    untracked(() => {
      tell(`${name} has ${count(bars, "bar")}, after ${count(downloaded, "download")}.`);
      if (name === data.peek().name) edition.value++;
      chooseData(name);
      listData().catch(complain);
    });
  });
}
