/** What surrounds every result: its fault, its warnings, where it came from, and whether it is stale. */

import { CircleX, Clock, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Fault, Kept, Kind } from "../api/types";
import { commands } from "../commands";
import { capital, when } from "../logic/words";
import { checked, dragging } from "../state/compiler";
import { dataInfo, slots } from "../state/jobs";
import { isReadingOption, readAs } from "../state/market";
import { before, goBack } from "../state/reopen";
import { view } from "../state/session";
import type { Shown, Slot } from "../state/slot";
import { Button } from "../ui/Buttons";
import { Empty, Ticked, Waiting } from "../ui/Text";

const IN_WORDS: Record<string, string> = {
  "date format: dmy": "Day first",
  "date format: mdy": "Month first",
  "date format: ymd": "Year first",
  "decimal: point": "Decimal point",
  "decimal: comma": "Decimal comma",
};

/** A refusal, with a button for each answer that it offers. */
export function Refused({ fault, retry }: { fault: Fault; retry?: () => unknown }) {
  const asks = fault.asks.filter(({ option }) => isReadingOption(option));
  const answers = asks.flatMap(({ option, values }): [string, object][] => {
    const words = option.replaceAll("_", " ");
    if (option === "repair") return [["Turn on repair", { repair: true }]];
    if (option === "adjust")
      return values.includes("false")
        ? [["Use the prices as printed", { adjust: false }]]
        : [["Adjust only where possible", { adjust: undefined }]];
    return values.map((value) => [
      `${words}: ${value}`,
      { [option]: option === "bars" ? Number(value) : value },
    ]);
  });
  return (
    <div class="notice error" role="alert">
      <CircleX />
      <div>
        {fault.kind === "compile" ? (
          <pre>{fault.message}</pre>
        ) : (
          <p>
            <Ticked text={fault.message} />
          </p>
        )}
        <div class="answers">
          {answers.map(([words, change]) => (
            <Button key={words} onClick={() => readAs(change)}>
              {IN_WORDS[words] ?? capital(words)}
            </Button>
          ))}
          {(asks.length > 0 || slots.data.fault.value) && view.value !== "data" && (
            <Button onClick={() => (view.value = "data")}>Open Data</Button>
          )}
          {retry && fault.kind !== "input" && fault.kind !== "compile" && (
            <Button onClick={retry}>Try again</Button>
          )}
        </div>
      </div>
    </div>
  );
}

export function Warnings({ of }: { of: string[] }) {
  if (of.length === 0) return null;
  return (
    <div class="notice warning">
      <TriangleAlert />
      <div>
        {[...new Set(of)].map((text) => (
          <p key={text}>
            <Ticked text={text} />
          </p>
        ))}
      </div>
    </div>
  );
}

function FromHistory({ kept, stale }: { kept: Kept; stale: boolean }) {
  const now = stale ? undefined : dataInfo.value?.fingerprint;
  const hasChanged = now !== undefined && now !== kept.fingerprint;
  return (
    <div class={hasChanged ? "notice warning kept" : "notice kept"}>
      {hasChanged ? <TriangleAlert /> : <Clock />}
      <p>
        Entry {kept.id} of the history, from {when(kept.time).slice(0, 16)} UTC.{" "}
        {hasChanged && (
          <b>
            The data has changed since: its fingerprint was {kept.fingerprint.slice(0, 8)}, and is
            now {now.slice(0, 8)}.
          </b>
        )}
      </p>
      <Button onClick={commands.run.act}>Run again</Button>
      {before.value && <Button onClick={goBack}>Back to my work</Button>}
    </div>
  );
}

/** A result that is following a slider is not stale to the eye. */
export const looksStale = <K extends Kind>(slot: Slot<K>) =>
  slot.stale.value && !(dragging.value && slot.work.value?.live);

/** Its own component, so that the result inside is not drawn again as work comes and goes. */
function Dimmed<K extends Kind>({
  slot,
  children,
}: {
  slot: Slot<K>;
  children: ComponentChildren;
}) {
  return (
    <div class={looksStale(slot) ? "result stale" : "result"} aria-busy={slot.work.value !== null}>
      {children}
    </div>
  );
}

function Nothing<K extends Kind>({
  slot,
  children,
}: {
  slot: Slot<K>;
  children: ComponentChildren;
}) {
  const work = slot.work.value;
  if (work) return <Waiting>{work.stage || "Working"}…</Waiting>;
  if (slot.fault.value) return null;
  if (slot.wanted.value || !checked.value || checked.value.outline) return <>{children}</>;
  return (
    <Empty icon={CircleX} title="The strategy has an error">
      <p>It is underlined in the editor, and explained below it.</p>
    </Empty>
  );
}

interface Props<K extends Kind> {
  slot: Slot<K>;
  /** Before there is any result. */
  empty: ComponentChildren;
  children(shown: Shown<K>): ComponentChildren;
}

export function Outcome<K extends Kind>({ slot, empty, children }: Props<K>) {
  const [shown, fault] = [slot.shown.value, slot.fault.value];
  const stopped =
    shown?.state === "cancelled" ? ["It was stopped early. This is what it had finished."] : [];
  return (
    <>
      {fault && <Refused fault={fault} retry={() => slot.retry()} />}
      {shown?.kept && <FromHistory kept={shown.kept} stale={slot.stale.value} />}
      {shown ? (
        <Dimmed slot={slot}>
          <Warnings of={[...stopped, ...shown.warnings]} />
          {children(shown)}
        </Dimmed>
      ) : (
        <Nothing slot={slot}>{empty}</Nothing>
      )}
    </>
  );
}
