/**
 * The open strategies. Each is stored under a key of its own at every change, and browser tabs
 * take up each other's changes, so no tab writes an old text over a new one.
 */

import { batch, computed, signal } from "@preact/signals";
import * as v from "valibot";
import { EXAMPLE } from "./example";
import { keysUnder, PREFIX, randomId, read, stored, write } from "./storage";

const Draft = v.object({
  id: v.string(),
  opened: v.number(),
  name: v.string(),
  source: v.string(),
  /** The text that closing it cannot lose: the file's, or the sample's. */
  base: v.nullable(v.string()),
  /** Of its file, if it has one. */
  revision: v.nullable(v.string()),
  /** The sliders that have left their defaults. */
  values: v.record(v.string(), v.pipe(v.number(), v.finite())),
});
export type Draft = v.InferOutput<typeof Draft>;

/** The editor counts a line break as one character, and so must the compiler's places. */
export const plain = (source: string) => source.replace(/\r\n?/g, "\n");

function create(name: string, text: string, more: Partial<Draft> = {}): Draft {
  const [id, opened, source] = [randomId(), Date.now(), plain(text)];
  const made = { id, opened, name, source, base: source, revision: null, values: {}, ...more };
  write(`draft.${id}`, made);
  return made;
}

const orExample = (all: Draft[]) => (all.length > 0 ? all : [create("example", EXAMPLE)]);
const inOrder = (all: Draft[]) => all.toSorted((a, b) => a.opened - b.opened);

export const drafts = signal(
  orExample(inOrder(keysUnder("draft.").flatMap((key) => read(key, Draft) ?? []))),
);
export const activeId = stored("active", v.string(), "");
export const draft = computed(
  () => drafts.value.find(({ id }) => id === activeId.value) ?? (drafts.value[0] as Draft),
);
export const source = computed(() => draft.value.source);
export const draftName = computed(() => draft.value.name);

export const isUnsaved = ({ source, base }: Draft) => source !== base;

export function edit(change: Partial<Draft>, id = draft.peek().id): void {
  drafts.value = drafts.peek().map((old) => {
    if (old.id !== id) return old;
    const changed = { ...old, ...change };
    write(`draft.${id}`, changed);
    return changed;
  });
}

/** Opens a text beside the others, unless it is open already. */
export function openDraft(name: string, text: string, more: Partial<Draft> = {}): void {
  const isTwin = (one: Draft) =>
    one.name === name &&
    one.source === plain(text) &&
    one.revision === (more.revision ?? null) &&
    JSON.stringify(one.values) === JSON.stringify(more.values ?? {});
  const opened = drafts.peek().find(isTwin) ?? create(name, text, more);
  batch(() => {
    if (!drafts.peek().includes(opened)) drafts.value = [...drafts.peek(), opened];
    activeId.value = opened.id;
  });
}

export function closeDraft(id: string): void {
  write(`draft.${id}`, undefined);
  const at = drafts.peek().findIndex((one) => one.id === id);
  batch(() => {
    const wasActive = draft.peek().id === id;
    drafts.value = orExample(drafts.peek().filter((one) => one.id !== id));
    if (wasActive) activeId.value = drafts.peek()[Math.max(0, at - 1)]?.id ?? "";
  });
}

addEventListener("storage", ({ key, newValue }) => {
  if (!key?.startsWith(`${PREFIX}draft.`)) return;
  const id = key.slice(`${PREFIX}draft.`.length);
  const [theirs, others] = [
    read(`draft.${id}`, Draft),
    drafts.peek().filter((one) => one.id !== id),
  ];
  if (theirs) drafts.value = inOrder([...others, theirs]);
  // A tab that closes its last draft opens the example, which the next event brings.
  else if (newValue === null && others.length > 0) drafts.value = others;
});
