/** Saving, renaming and deleting strategies. Nothing is replaced or dropped without a question. */

import { api, isKind } from "../api/client";
import type { Saved } from "../api/types";
import { Difference } from "../editor/Difference";
import {
  activeId,
  closeDraft,
  type Draft,
  draft,
  drafts,
  edit,
  isUnsaved,
  openDraft,
  plain,
} from "./drafts";
import { ask, tell } from "./notices";

const bare = (name: string) => name.trim().replace(/\.dsl$/, "");
const latest = (own: Draft) => drafts.peek().find(({ id }) => id === own.id) ?? own;
const ofFile = (name: string) => drafts.peek().filter((one) => one.revision && one.name === name);

async function write(own: Draft, name: string, revision: string | null): Promise<void> {
  const saved = await api.save(name, own.source, revision);
  for (const other of ofFile(saved.name)) {
    if (other.id !== own.id) edit({ revision: null, base: null }, other.id);
  }
  edit({ name: saved.name, revision: saved.revision, base: own.source }, own.id);
  tell(`Saved ${saved.name}.dsl`);
}

async function writeOrAsk(own: Draft, name: string, revision: string | null): Promise<void> {
  try {
    await write(own, name, revision);
  } catch (error) {
    if (!isKind(error, "conflict", "not_found")) throw error;
    const isThere = (await api.strategies()).some((file) => file.name === name);
    if (isThere) return resolve(own, await api.strategy(name), revision !== null);
    // The file was deleted meanwhile, so there is nothing to lose by making it again.
    if (revision === null) throw error;
    await write(own, name, null);
  }
}

function resolve(own: Draft, theirs: Saved, hasChanged: boolean): void {
  ask({
    title: `${theirs.name}.dsl ${hasChanged ? "has changed since you opened it" : "exists already"}`,
    wide: true,
    body: (
      <>
        <p>Replacing the file makes these changes to it.</p>
        <Difference before={plain(theirs.source)} after={own.source} />
      </>
    ),
    answers: [
      { label: "Open the file beside mine", act: () => openBeside(own, theirs) },
      {
        label: "Replace the file",
        danger: true,
        act: () => writeOrAsk(latest(own), theirs.name, theirs.revision),
      },
      { label: "Save under another name", act: () => saveAs(own) },
    ],
  });
}

function openBeside(own: Draft, theirs: Saved): void {
  if (own.name === theirs.name)
    edit({ name: `${own.name}-mine`, revision: null, base: null }, own.id);
  openDraft(theirs.name, theirs.source, { revision: theirs.revision });
}

export function saveAs(own = draft.peek()): void {
  ask({
    title: "Save the strategy",
    field: { label: "Name", value: own.name },
    answers: [{ label: "Save", act: (name) => writeOrAsk(latest(own), bare(name), null) }],
  });
}

let saving = Promise.resolve();

/** Saves take turns, or a second Ctrl+S would conflict with the first. */
export function save(): Promise<void> {
  const asked = draft.peek();
  const next = saving.then(() => {
    const own = latest(asked);
    return own.revision === null ? saveAs(own) : writeOrAsk(own, own.name, own.revision);
  });
  saving = next.catch(() => {});
  return next;
}

export async function openFile(name: string): Promise<void> {
  const [saved, [open]] = [await api.strategy(name), ofFile(name)];
  if (!open) return openDraft(name, saved.source, { revision: saved.revision });
  const source = plain(saved.source);
  if (!isUnsaved(open)) edit({ source, base: source, revision: saved.revision }, open.id);
  activeId.value = open.id;
}

export function rename(own = draft.peek()): void {
  const act = async (text: string) => {
    if (bare(text) === own.name) return;
    // The draft keeps its revision, so a change that it has not seen is still a conflict.
    const name = own.revision ? (await api.rename(own.name, bare(text))).name : bare(text);
    edit({ name }, own.id);
  };
  ask({
    title: "Rename the strategy",
    field: { label: "Name", value: own.name },
    answers: [{ label: "Rename", act }],
  });
}

export function deleteFile(own = draft.peek()): void {
  const act = async () => {
    await api.deleteStrategy(own.name, own.revision ?? "");
    edit({ revision: null, base: null }, own.id);
    tell(`Deleted ${own.name}.dsl`);
  };
  ask({
    title: `Delete ${own.name}.dsl?`,
    body: <p>The file is removed. Its text stays open as a draft until you close it.</p>,
    answers: [{ label: "Delete", danger: true, act }],
  });
}

export function close(own: Draft): void {
  const act = () => closeDraft(own.id);
  if (isUnsaved(own)) {
    ask({
      title: `Close ${own.name}?`,
      body: <p>It has changes that are not saved in a file.</p>,
      answers: [{ label: "Discard the changes", danger: true, act }],
    });
  } else act();
}
