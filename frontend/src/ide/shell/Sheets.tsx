/** The dialogs that open a strategy, and that list the shortcuts. */

import { useState } from "preact/hooks";
import { api } from "../api/client";
import { commands, JUMP, MOD } from "../commands";
import { when } from "../logic/words";
import { openDraft } from "../state/drafts";
import { EXAMPLE } from "../state/example";
import { openFile } from "../state/files";
import { language, sheet, VIEWS } from "../state/session";
import { guarded } from "../ui/Buttons";
import { Dialog } from "../ui/Dialog";
import { Ticked, Waiting } from "../ui/Text";
import { useLoaded } from "../ui/useLoaded";

const close = () => {
  sheet.value = null;
};

interface Item {
  name: string;
  about: string;
  open(): unknown;
}

function choose(item?: Item): void {
  if (!item) return;
  close();
  void guarded(item.open)();
}

function Items({ title, items, none }: { title: string; items: Item[]; none: string }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {items.length === 0 && (
        <p class="hint">
          <Ticked text={none} />
        </p>
      )}
      {items.map((item) => (
        <button type="button" key={item.name} class="item" onClick={() => choose(item)}>
          <b>{item.name}</b>
          <small>{item.about}</small>
        </button>
      ))}
    </section>
  );
}

function Open() {
  const [filter, setFilter] = useState("");
  const { value, fault, loading } = useLoaded(api.strategies, []);
  const matches = ({ name }: Item) => name.toLowerCase().includes(filter.trim().toLowerCase());
  const files = (value ?? [])
    .map(({ name, modified }) => ({
      name,
      about: `Saved ${when(modified).slice(0, 16)} UTC`,
      open: () => openFile(name),
    }))
    .filter(matches);
  const example = {
    name: "example",
    about: "A trend follower with plots, long and short.",
    source: EXAMPLE,
  };
  const samples = [example, ...language.value.samples]
    .map(({ name, about, source }) => ({ name, about, open: () => openDraft(name, source) }))
    .filter(matches);
  return (
    <Dialog title="Open a strategy" wide onClose={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!loading) choose(files[0] ?? samples[0]);
        }}
      >
        <input
          type="search"
          aria-label="Filter by name"
          placeholder="Filter by name. Enter opens the first"
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      </form>
      <div class="library">
        {loading ? (
          <Waiting>Loading…</Waiting>
        ) : (
          <Items
            title="Your strategies"
            items={files}
            none={
              fault?.message ??
              (filter ? "None has that name." : "Those that you save appear here.")
            }
          />
        )}
        <Items title="Samples" items={samples} none="None has that name." />
      </div>
    </Dialog>
  );
}

const SHORTCUTS: Record<string, string[][]> = {
  Anywhere: [
    ...Object.values(commands).map(({ label, keys }) => [label, keys]),
    ["Go to a view", `${JUMP}+1 to ${VIEWS.length}`],
  ],
  "In the editor": [
    ["Complete a name", "Ctrl+Space"],
    ["Find and replace", `${MOD}+F`],
    ["Comment lines out or in", `${MOD}+/`],
    ["Go to the next problem", "F8"],
  ],
  "On the charts": [
    ["Zoom: drag, turn the wheel, or", "+ -"],
    ["Pan: Shift with a drag or the wheel, or", "← →"],
    ["Show all: double-click, or", "0"],
  ],
  "Among the trades": [["Zoom to the one before, or the next", "↑ ↓"]],
  "On a heat map": [
    ["Move a cell, or ten with Shift", "← ↑ → ↓"],
    ["Run the cell's row", "Enter"],
  ],
};

function Shortcuts() {
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={close}>
      <div class="shortcuts">
        {Object.entries(SHORTCUTS).map(([title, lines]) => (
          <section key={title}>
            <h3>{title}</h3>
            {lines.map(([label, keys]) => (
              <p key={label}>
                {label} <kbd>{keys}</kbd>
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}

export function Sheets() {
  return sheet.value && (sheet.value === "open" ? <Open /> : <Shortcuts />);
}
