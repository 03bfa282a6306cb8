/** The right of the page: a tab for each view, and the button that runs it. */

import { Play, Square } from "lucide-preact";
import type { ComponentType } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { faultOf } from "../api/client";
import type { Kind } from "../api/types";
import { commands, JUMP, keysOf, slotInView } from "../commands";
import { checked } from "../state/compiler";
import { VIEWS, type View, view } from "../state/session";
import type { Slot } from "../state/slot";
import { Button } from "../ui/Buttons";
import { Backtest } from "../views/Backtest";
import { Claude } from "../views/Claude";
import { Data } from "../views/Data";
import { Evolution } from "../views/Evolution";
import { History } from "../views/History";
import { looksStale, Refused } from "../views/Outcome";
import { Permutation } from "../views/Permutation";
import { Sweep } from "../views/Sweep";
import { WalkForward } from "../views/WalkForward";

const PAGES: Record<View, [label: string, page: ComponentType, verb?: string]> = {
  run: ["Backtest", Backtest],
  sweep: ["Sweep", Sweep],
  walkforward: ["Walk-forward", WalkForward],
  permute: ["Permutation", Permutation],
  evolve: ["Evolution", Evolution, "Start"],
  claude: ["Claude", Claude, "Ask"],
  data: ["Data", Data],
  history: ["History", History],
};

function Tabs() {
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const at = VIEWS.indexOf(view.peek());
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % VIEWS.length, Home: 0, End: -1 }[key];
    if (to === undefined) return;
    view.value = VIEWS.at(to) ?? "run";
    document.getElementById(`tab-${view.peek()}`)?.focus();
  };
  return (
    <div role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
      {VIEWS.map((one, at) => (
        <button
          type="button"
          role="tab"
          key={one}
          id={`tab-${one}`}
          title={`${JUMP}+${at + 1}`}
          aria-selected={one === view.value}
          aria-controls="view"
          tabIndex={one === view.value ? 0 : -1}
          onClick={() => (view.value = one)}
        >
          {PAGES[one][0]}
        </button>
      ))}
    </div>
  );
}

function Controls() {
  const slot = slotInView() as Slot<Kind> | null;
  if (!slot) return null;
  const [work, entry] = [slot.work.value, slot.shown.value?.history];
  const why =
    checked.value?.outline === null
      ? "The strategy has an error"
      : "Something has changed since this result";
  return (
    <>
      <span class="state" role="status">
        {entry && !slot.stale.value && !work && <span class="note">Kept as entry {entry}</span>}
        {looksStale(slot) && !work && (
          <span class="badge stale-mark" title={why}>
            Out of date
          </span>
        )}
      </span>
      {work?.live && !work.answered && (
        <span class="late">
          <Button icon={Square} look="quiet" onClick={() => slot.cancel()}>
            Stop
          </Button>
        </span>
      )}
      {slot.occupied ? (
        <Button
          icon={Square}
          title={keysOf("stop")}
          disabled={work?.stopping}
          onClick={commands.stop.act}
        >
          {work?.stopping ? "Stopping" : "Stop"}
        </Button>
      ) : (
        <Button icon={Play} look="primary" title={keysOf("run")} onClick={commands.run.act}>
          {PAGES[view.value][2] ?? "Run"}
        </Button>
      )}
      {work && (
        <progress
          class="late"
          aria-label={work.stage || "Working"}
          key={work.progress === null}
          {...(work.progress === null ? {} : { value: work.progress })}
        />
      )}
    </>
  );
}

/** A view that fails to draw must not take the editor with it. */
function Guarded({ page: Page }: { page: ComponentType }) {
  const [error, retry] = useErrorBoundary(reportError);
  return error ? <Refused fault={faultOf(error)} retry={retry} /> : <Page />;
}

export function Views() {
  return (
    <main>
      <div class="tabs">
        <Tabs />
        <Controls />
      </div>
      <div
        id="view"
        key={view.value}
        class="view"
        role="tabpanel"
        aria-labelledby={`tab-${view.value}`}
      >
        <Guarded page={PAGES[view.value][1]} />
      </div>
    </main>
  );
}
