/** What the keyboard can do. One table drives the keys, the buttons' hints and the sheet. */

import { focusEditor } from "./editor/Editor";
import { checkNow } from "./state/compiler";
import { edit } from "./state/drafts";
import { save } from "./state/files";
import { slots } from "./state/jobs";
import { complain, tell } from "./state/notices";
import { claudeForm, evolveForm } from "./state/options";
import { server, sheet, VIEWS, view } from "./state/session";

const isMac = /Mac|iP/.test(navigator.platform);
export const MOD = isMac ? "⌘" : "Ctrl";
/** On a Mac, Option with a digit types a character. */
export const JUMP = isMac ? "Ctrl" : "Alt";

/** The job that the open view's main button starts. */
export function slotInView() {
  if (view.value === "claude") return server.value?.claude ? slots[claudeForm.value.kind] : null;
  return view.value === "history" || view.value === "data" ? null : slots[view.value];
}

async function run(): Promise<void> {
  // A field takes effect when it is left, which a shortcut does not do.
  const field = document.activeElement;
  if (field instanceof HTMLInputElement) {
    field.dispatchEvent(new Event("change"));
    if (!field.reportValidity()) return;
  }
  if (view.peek() === "data" || view.peek() === "history") view.value = "run";
  const slot = slotInView();
  if (!slot) return;
  if (slot.kind === "evolve" ? evolveForm.peek().seeded : slot.kind !== "idea") {
    const checked = await checkNow();
    if (!checked) return;
    if (!checked.outline) {
      tell("The strategy has an error. Fix it, and run again.");
      return focusEditor(checked.diagnostics.find(({ severity }) => severity === "error"));
    }
  }
  slot.start();
}

async function format(): Promise<void> {
  const checked = await checkNow();
  if (checked?.formatted) edit({ source: checked.formatted });
  else if (checked) tell("The strategy must parse before it can be formatted.");
}

interface Command {
  label: string;
  keys: string;
  act(): unknown;
}

export const commands = {
  run: {
    label: "Run what the view shows, and keep it in the history",
    keys: `${MOD}+Enter`,
    act: run,
  },
  stop: { label: "Stop it", keys: `${MOD}+.`, act: () => slotInView()?.cancel() },
  save: { label: "Save the strategy", keys: `${MOD}+S`, act: save },
  open: {
    label: "Open a strategy or a sample",
    keys: `${MOD}+O`,
    act: () => (sheet.value = "open"),
  },
  format: { label: "Format the source", keys: "Alt+Shift+F", act: format },
  editor: { label: "Go to the editor", keys: `${JUMP}+0`, act: () => focusEditor() },
  help: { label: "Show these shortcuts", keys: "F1", act: () => (sheet.value = "shortcuts") },
} satisfies Record<string, Command>;

export const keysOf = (name: keyof typeof commands) => commands[name].keys;

function chordOf(event: KeyboardEvent): string {
  const { metaKey, ctrlKey, altKey, shiftKey, code, key } = event;
  // Alt and some layouts change what a key types, but not where it is.
  const byPlace = altKey || code.startsWith("Digit") ? /^(?:Key|Digit)(.)$/.exec(code)?.[1] : null;
  const name = byPlace ?? (key.length === 1 ? key.toUpperCase() : key);
  return [metaKey && "⌘", ctrlKey && "Ctrl", altKey && "Alt", shiftKey && "Shift", name]
    .filter(Boolean)
    .join("+");
}

function actionFor(event: KeyboardEvent): (() => unknown) | undefined {
  const chord = chordOf(event);
  const jump = VIEWS.find((_, at) => chord === `${JUMP}+${at + 1}`);
  if (jump) return () => (view.value = jump);
  const isTyping = (event.target as Element).closest?.("input, textarea, select, .cm-editor");
  if (event.key === "?" && !isTyping) return commands.help.act;
  return Object.values(commands).find(({ keys }) => keys === chord)?.act;
}

export function listenForKeys(): void {
  const listener = (event: KeyboardEvent) => {
    // Autofill sends key events that have no key.
    const act = event.key ? actionFor(event) : undefined;
    if (!act || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) Promise.resolve(act()).catch(complain);
  };
  // Before the editor, which has a use of its own for Ctrl+Enter.
  addEventListener("keydown", listener, true);
}
