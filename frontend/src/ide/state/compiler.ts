/** What the compiler makes of the open draft, kept up as it is typed. */

import { batch, computed, effect, signal } from "@preact/signals";
import { api, faultOf } from "../api/client";
import type { Checked, Param, Params } from "../api/types";
import { overrides, same } from "../logic/params";
import { draft, edit, source } from "./drafts";

const TYPING_MS = 120;

const latest = signal<{ source: string; checked: Checked } | null>(null);
const declared = signal<{ id: string; params: Param[] } | null>(null);
const draftId = computed(() => draft.value.id);

/** Why the source could not be checked at all. */
export const checkFault = signal<string | null>(null);
/** The last answer, which may be for an older text. */
export const lastChecked = computed(() => latest.value?.checked ?? null);
/** Null while the answer for this very text is awaited. */
export const checked = computed(() =>
  latest.value?.source === source.value && declared.value?.id === draftId.value
    ? latest.value.checked
    : null,
);
export const compiles = computed(() => Boolean(checked.value?.outline));
/** As of the last text that compiled, so that the sliders stay through a half-typed line. */
export const params = computed(() =>
  declared.value?.id === draftId.value ? declared.value.params : [],
);
export const values = computed(() => overrides(params.value, draft.value.values));
export const dragging = signal(false);

export function setValues(row: Params): void {
  edit({ values: overrides(params.peek(), { ...values.peek(), ...row }) });
}

/** Takes the compiler's answer for the open draft's text. */
export function accept(text: string, answer: Checked): void {
  const [before, now] = [params.peek(), answer.outline?.params];
  batch(() => {
    checkFault.value = null;
    latest.value = { source: text, checked: answer };
    declared.value = { id: draftId.peek(), params: now ?? before };
    // Typing a new default must show, so it takes over from the slider.
    const retyped = (name: string) => {
      const [was, is] = [before, now].map((all) => all?.find((param) => param.name === name));
      return was && is && !same(was.default, is.default);
    };
    const all = Object.entries(draft.peek().values);
    const kept = all.filter(([name]) => !retyped(name));
    if (kept.length < all.length) edit({ values: Object.fromEntries(kept) });
  });
}

export async function checkNow(): Promise<Checked | null> {
  if (!checked.peek()) {
    const text = source.peek();
    try {
      const answer = await api.check(text);
      if (text === source.peek()) accept(text, answer);
      else return null;
    } catch (error) {
      checkFault.value = faultOf(error).message;
      return null;
    }
  }
  return checked.peek();
}

export function keepChecked(): void {
  effect(() => {
    const [, isNew] = [source.value, draftId.value !== declared.peek()?.id];
    const timer = setTimeout(checkNow, isNew ? 0 : TYPING_MS);
    return () => clearTimeout(timer);
  });
}
