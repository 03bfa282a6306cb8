/** The results that were kept. */

import { signal } from "@preact/signals";
import { Clock, GitCompareArrows, Trash } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Entry, MetricName } from "../api/types";
import { KINDS, when } from "../logic/words";
import { ask } from "../state/notices";
import { reopen } from "../state/reopen";
import { jobEvents } from "../state/slot";
import { Button, IconButton } from "../ui/Buttons";
import { MetricCells, MetricHeads } from "../ui/Figures";
import { Card, Conclusion, Empty, Waiting } from "../ui/Text";
import { useLoaded } from "../ui/useLoaded";
import { Comparison } from "./Comparison";
import { Refused } from "./Outcome";

const PAGE = 100;
/** As many as there are colours for their curves. */
const MOST_COMPARED = 4;
const SHOWN: MetricName[] = ["total_return", "sharpe"];

const ticked = signal<number[]>([]);

async function load(pages: number): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (let page = 0; page < pages && entries.length === page * PAGE; page++) {
    entries.push(...(await api.history({ before: entries.at(-1)?.id, limit: PAGE })));
  }
  return entries;
}

function tick(id: number, isTicked: boolean): void {
  ticked.value = [...ticked.peek().filter((other) => other !== id), ...(isTicked ? [id] : [])];
}

function remove({ id }: Entry): void {
  const act = async () => {
    await api.forget(id);
    tick(id, false);
    jobEvents.value++;
  };
  ask({
    title: `Delete entry ${id}?`,
    body: <p>Its source, settings and result are removed from the history.</p>,
    answers: [{ label: "Delete", danger: true, act }],
  });
}

function Line({ entry }: { entry: Entry }) {
  const { id, time, kind, name, data, conclusion } = entry;
  const isTicked = ticked.value.includes(id);
  return (
    <tr aria-current={isTicked}>
      <td class="words">
        <label class="ticked">
          <input
            type="checkbox"
            aria-label={`Compare entry ${id}`}
            checked={isTicked}
            disabled={!isTicked && ticked.value.length >= MOST_COMPARED}
            onChange={({ currentTarget }) => tick(id, currentTarget.checked)}
          />
          {id}
        </label>
      </td>
      <td class="words clipped most two-lines">
        <b title={name}>{name}</b>
        <small>
          {KINDS[kind]} on {data ?? "synthetic bars"}
        </small>
      </td>
      <td class="words">{when(time).slice(0, 16)}</td>
      <MetricCells names={SHOWN} of={entry.metrics} />
      <td class="words">{conclusion && <Conclusion of={conclusion} />}</td>
      <td>
        <div class="answers">
          <Button onClick={() => reopen(id)}>Reopen</Button>
          <IconButton icon={Trash} label={`Delete entry ${id}`} onClick={() => remove(entry)} />
        </div>
      </td>
    </tr>
  );
}

export function History() {
  const [pages, setPages] = useState(1);
  const [comparing, setComparing] = useState(false);
  const { value: entries, fault } = useLoaded(() => load(pages), [pages, jobEvents.value]);
  if (comparing)
    return (
      <Comparison ids={ticked.value.toSorted((a, b) => a - b)} onBack={() => setComparing(false)} />
    );
  if (fault) return <Refused fault={fault} retry={() => jobEvents.value++} />;
  if (!entries) return <Waiting>Loading the history…</Waiting>;
  if (entries.length === 0) {
    return (
      <Empty icon={Clock} title="Nothing is kept yet">
        <p>
          Whatever you start with Run is kept here, with its source, its settings and its data's
          fingerprint. Results that only follow your typing are not.
        </p>
      </Empty>
    );
  }
  const compare = (
    <Button
      icon={GitCompareArrows}
      look="primary"
      disabled={ticked.value.length < 2}
      onClick={() => setComparing(true)}
    >
      Compare
    </Button>
  );
  return (
    <Card
      title="History"
      note={`Tick 2 to ${MOST_COMPARED} entries to compare them`}
      actions={compare}
    >
      <div class="scrolls">
        <table class="table">
          <thead>
            <tr>
              <th class="words">Entry</th>
              <th class="words">Strategy</th>
              <th class="words">Time, UTC</th>
              <MetricHeads names={SHOWN} />
              <th class="words">Verdict</th>
              <th aria-label="Actions" />
            </tr>
          </thead>
          <tbody>
            {entries.map((entry) => (
              <Line key={entry.id} entry={entry} />
            ))}
          </tbody>
        </table>
      </div>
      {entries.length === pages * PAGE && (
        <Button onClick={() => setPages(pages + 1)}>Show older entries</Button>
      )}
    </Card>
  );
}
