/** Puts the IDE back as it was for an entry of the history. */

import { batch, signal } from "@preact/signals";
import { api, refusal } from "../api/client";
import type { DataRef, Kept, Rows, Settings } from "../api/types";
import { present } from "../logic/canonical";
import { sourceOf } from "../logic/differences";
import { overrides } from "../logic/params";
import { KINDS } from "../logic/words";
import { accept } from "./compiler";
import { activeId, draft, openDraft, plain } from "./drafts";
import { slots, viewports } from "./jobs";
import { data, setMarket, settings } from "./market";
import { evolveForm, permuteForm, searchForm, sweepForm, walkForm } from "./options";
import { view } from "./session";
import { patch } from "./storage";

/** Where the user was before the first of some reopenings. */
export const before = signal<{ id: string; data: DataRef; settings: Settings } | null>(null);

function ranking(rows?: Rows) {
  const { by, min_trades, where, points } = present(rows);
  return { by, min_trades, where, points };
}

function fillForms({ request }: Kept, ranged: string[]): void {
  const held = "params" in request ? Object.keys(request.params ?? {}) : [];
  if (request.kind === "sweep") {
    const [x, y = null] = request.map ?? ranged;
    const all = ranged.some((name) => name !== x && name !== y && !held.includes(name));
    patch(sweepForm, { ...ranking(request.rows), x, y, all });
  } else if (request.kind === "walkforward" || request.kind === "permute") {
    const { random, seed } = present(request.rows);
    searchForm.value = { ...ranking(request.rows), random, seed, held };
    if (request.kind === "permute") permuteForm.value = { shuffles: present(request).shuffles };
    else {
      const { folds, train, test, gap, anchored } = present(request);
      walkForm.value = { folds, train, test, gap, anchored };
    }
  } else if (request.kind === "evolve") {
    const { kind, data, settings, starts, ...sizes } = present(request);
    evolveForm.value = sizes;
  }
}

export async function reopen(id: number): Promise<void> {
  const kept = await api.kept(id);
  const [{ request, kind }, source] = [kept, plain(sourceOf(kept))];
  const [checked, slot] = [await api.check(source), slots[kind]];
  if (slot.occupied)
    throw refusal(
      "busy",
      `${KINDS[kind]} is still at work. Stop it or wait, and then reopen this one.`,
    );
  const params = checked.outline?.params ?? [];
  batch(() => {
    const isBrowsing = Object.values(slots).some(
      (one) => one.shown.peek()?.kept && !one.stale.peek(),
    );
    if (!isBrowsing || !before.peek()) {
      before.value = { id: draft.peek().id, data: data.peek(), settings: settings.peek() };
    }
    if (source) {
      const values = overrides(params, ("params" in request && request.params) || {});
      openDraft(kept.name, source, { values });
      accept(source, checked);
    }
    setMarket(
      ("data" in request && request.data) || {},
      ("settings" in request && request.settings) || {},
    );
    fillForms(
      kept,
      params.flatMap(({ name, lo }) => (lo === null ? [] : [name])),
    );
    slot.showKept(kept);
    if (kind !== "sweep" && kind !== "permute") viewports[kind].reset(kept.chart);
    view.value = kind;
  });
  // The file may have changed on disk since it was last read.
  slots.data.retry();
}

export function goBack(): void {
  const old = before.peek();
  if (!old) return;
  batch(() => {
    activeId.value = old.id;
    setMarket(old.data, old.settings);
    before.value = null;
  });
}
