/** Entries of the history side by side. */

import { ArrowLeft } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { hueAt } from "../../charts/chart";
import { curvesChart } from "../../charts/curves";
import { api } from "../api/client";
import type { Kept } from "../api/types";
import { Difference } from "../editor/Difference";
import { differences, sourceOf } from "../logic/differences";
import { capital, KINDS } from "../logic/words";
import { Button } from "../ui/Buttons";
import { Drawn } from "../ui/Drawn";
import { MetricTable } from "../ui/Figures";
import { Card, Waiting } from "../ui/Text";
import { useLoaded } from "../ui/useLoaded";
import { Refused } from "./Outcome";

function Head({ entry, at }: { entry: Kept; at: number }) {
  return (
    <span class="entry" title={`${KINDS[entry.kind]} of ${entry.name}`}>
      <i style={{ background: `var(--${hueAt(at)})` }} />
      {entry.id}: {entry.name}
    </span>
  );
}

function Curves({ entries }: { entries: Kept[] }) {
  const curves = useMemo(
    () =>
      entries.flatMap(({ id, name, chart }, place) =>
        chart
          ? [
              {
                label: `${id}: ${name}`,
                place,
                clock: chart.clock,
                time: chart.equity.time,
                equity: chart.equity.values[0] ?? [],
              },
            ]
          : [],
      ),
    [entries],
  );
  return (
    <Card
      title="Returns over time"
      note={curves.length < entries.length && "A sweep or a permutation test keeps no curve"}
    >
      {curves.length > 0 && <Drawn data={curves} draw={curvesChart} />}
    </Card>
  );
}

function Settings({ entries }: { entries: Kept[] }) {
  const found = differences(entries);
  return (
    <Card title="Settings that differ">
      {found.length === 0 && (
        <p class="hint">None: the params, the data and the costs are the same.</p>
      )}
      {found.length > 0 && (
        <div class="scrolls">
          <table class="table">
            <thead>
              <tr>
                <th class="words">Setting</th>
                {entries.map((entry, at) => (
                  <th key={entry.id}>
                    <Head entry={entry} at={at} />
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {found.map(([key, values]) => (
                <tr key={key}>
                  <th scope="row" class="words">
                    {capital(key)}
                  </th>
                  {values.map((value) => (
                    <td>{value ?? <span class="note">not set</span>}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Card>
  );
}

function Sources({ first, other }: { first: Kept; other: Kept }) {
  const [before, after] = [sourceOf(first), sourceOf(other)];
  return (
    <Card title={`Source of ${other.id} against ${first.id}`}>
      {before === after ? (
        <p class="hint">They are the same.</p>
      ) : (
        <Difference before={before} after={after} />
      )}
    </Card>
  );
}

export function Comparison({ ids, onBack }: { ids: number[]; onBack(): void }) {
  const { value: entries, fault } = useLoaded(() => Promise.all(ids.map(api.kept)), [String(ids)]);
  const [first, ...others] = entries ?? [];
  return (
    <>
      <div>
        <Button icon={ArrowLeft} onClick={onBack}>
          Back to the history
        </Button>
      </div>
      {fault && <Refused fault={fault} />}
      {!entries && !fault && <Waiting>Loading the entries…</Waiting>}
      {entries && first && (
        <>
          <Curves entries={entries} />
          <div class={entries.length > 2 ? "column" : "pair"}>
            <Card title="Metrics">
              <MetricTable
                columns={entries.map((entry, at) => [
                  <Head entry={entry} at={at} />,
                  entry.metrics,
                ])}
              />
            </Card>
            <Settings entries={entries} />
          </div>
          {others.map((other) => (
            <Sources key={other.id} first={first} other={other} />
          ))}
        </>
      )}
    </>
  );
}
