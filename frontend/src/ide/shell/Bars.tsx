/** The bars along the top and the bottom of the page. */

import { Cpu, Database, Keyboard, Monitor, Moon, Square, Sun, Wallet, Zap } from "lucide-preact";
import { format } from "../../format";
import { api, isOpen } from "../api/client";
import { USUAL } from "../api/schema";
import type { Job } from "../api/types";
import { commands, slotInView } from "../commands";
import { typed } from "../logic/numbers";
import { count, dataName, day, duration, KINDS } from "../logic/words";
import { dataInfo, jobs, slots } from "../state/jobs";
import { data, settings, usualCosts } from "../state/market";
import { claudeForm } from "../state/options";
import { server, THEMES, theme, view } from "../state/session";
import { patch } from "../state/storage";
import { Button, IconButton } from "../ui/Buttons";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

function Market() {
  const [info, terms] = [dataInfo.value, settings.value];
  const open = () => (view.value = "data");
  const cost = (name: "fee" | "slippage") =>
    `${name} ${typed(terms[name] ?? usualCosts.value[name], { percent: true })}%`;
  const dates =
    info &&
    `${terms.from ?? day(info.first.time, info.clock)} to ${terms.to ?? day(info.last.time, info.clock)}`;
  return (
    <>
      <Button icon={Database} title="Choose the data" onClick={open}>
        <b>{dataName(data.value)}</b>
        {info ? (
          <span class="note">
            {info.interval} · {dates}
          </span>
        ) : slots.data.fault.value ? (
          <span class="loss">cannot be read</span>
        ) : (
          <span class="note">reading…</span>
        )}
      </Button>
      <Button icon={Wallet} title="Set the cash and the costs" onClick={open}>
        <b>{format(terms.cash ?? USUAL.cash, "count")}</b>
        <span class="note">
          {cost("fee")} · {cost("slippage")}
        </span>
      </Button>
    </>
  );
}

export function TopBar() {
  const next = THEMES[(THEMES.indexOf(theme.value) + 1) % THEMES.length] ?? "system";
  return (
    <header class="top">
      <h1>
        <img src="/icon.svg" alt="" width="22" height="22" /> Warpsweep
      </h1>
      <Market />
      <span class="spacer" />
      <IconButton
        icon={THEME_ICONS[theme.value]}
        label={`Theme: ${theme.value}. Change to ${next}`}
        onClick={() => (theme.value = next)}
      />
      <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={commands.help.act} />
    </header>
  );
}

/** Only the API starts the other kinds. */
const hasView = (kind: Job["kind"]): kind is keyof typeof slots => kind in slots;

function Running({ job: { id, kind, state, stage, progress } }: { job: Job }) {
  const show = () => {
    if (!hasView(kind)) return;
    slots[kind].adopt(id);
    if (kind === "idea" || kind === "refine") {
      patch(claudeForm, { kind });
      view.value = "claude";
    } else view.value = kind === "fetch" ? "data" : kind;
  };
  return (
    <li>
      <button type="button" class="link" onClick={show} disabled={!hasView(kind)}>
        {KINDS[kind]}
      </button>
      <span>{state === "queued" ? "queued" : stage}</span>
      <progress
        aria-label={KINDS[kind]}
        key={progress === null}
        {...(progress === null ? {} : { value: progress })}
      />
      <IconButton
        icon={Square}
        label={`Stop the ${KINDS[kind].toLowerCase()}`}
        onClick={() => api.cancel(id)}
      />
    </li>
  );
}

/** What the result in view took, and on which engine. */
function Timing() {
  const result = slotInView()?.shown.value?.result;
  if (!result || !("seconds" in result)) return null;
  const rows = "rows" in result ? `${count(result.rows, "row")} on ` : "";
  return (
    <span class="timing" title={result.engine_name}>
      {rows}
      {count(result.bars, "bar")} in <b>{duration(result.seconds)}</b> on the{" "}
      {result.engine === "reference" ? "reference engine" : result.engine.toUpperCase()}
    </span>
  );
}

/** An entry of the history from 0.1 has none. */
function Costs() {
  const result = slotInView()?.shown.value?.result;
  if (!result || !("costs" in result)) return null;
  return <span class="costs">With {result.costs.text}</span>;
}

export function StatusBar() {
  const own = server.value;
  return (
    <footer class="status">
      <span class="engine" title={own?.engine.reason ?? undefined}>
        {own?.engine.kind === "gpu" ? <Zap /> : <Cpu />} {own?.engine.kind === "cpu" && "CPU, "}
        {own?.engine.name}
      </span>
      <Costs />
      <Timing />
      <ul aria-label="Jobs">
        {jobs.value.filter(isOpen).map((job) => (
          <Running key={job.id} job={job} />
        ))}
      </ul>
      <span title={`Files and history are in ${own?.home}`}>
        Clock: {dataInfo.value?.clock.name ?? "UTC"} · {own?.version}
      </span>
    </footer>
  );
}
