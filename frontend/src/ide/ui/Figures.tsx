/** Metrics, each with its explanation. */

import type { ComponentChildren } from "preact";
import { format } from "../../format";
import type { MetricName, Metrics } from "../api/types";
import { capital } from "../logic/words";
import { language } from "../state/session";
import { Help } from "./Help";

const SIGNED: MetricName[] = ["total_return", "cagr"];
const HEADLINE: MetricName[] = [
  "total_return",
  "sharpe",
  "max_drawdown",
  "trades",
  "win_rate",
  "profit_factor",
];

const about = (name: MetricName) => language.value.metrics.find((metric) => metric.name === name);

export const toneOf = (value?: number | null) =>
  value ? (value > 0 ? "gain" : "loss") : undefined;

export function Figure({ name, of }: { name: MetricName; of?: Metrics | null }) {
  const value = of?.[name];
  const number = typeof value === "boolean" ? Number(value) : value;
  return (
    <span data-metric={name} class={SIGNED.includes(name) ? toneOf(number) : undefined}>
      {format(number, about(name)?.format ?? "ratio")}
    </span>
  );
}

export function MetricLabel({ name }: { name: MetricName }) {
  const { label = name, help = "" } = about(name) ?? {};
  return (
    <span class="label">
      {capital(label)}
      <Help about={label} text={help} />
    </span>
  );
}

/** What puts a figure in proportion. Holding makes one trade, so its trades' figures say nothing. */
function beside(name: MetricName, own: Metrics, holding: Metrics): ComponentChildren {
  if (name === "total_return" && own.ruined) return <b class="loss">ruined</b>;
  if (name === "trades") return `exposure ${format(own.exposure, "percent")}`;
  if (name === "profit_factor") return "gains over losses";
  if (name !== "win_rate")
    return (
      <>
        holding <Figure name={name} of={holding} />
      </>
    );
  return `${format(Math.round((own.win_rate ?? 0) * own.trades), "count")} won`;
}

/** The figures that a trader reads first. */
export function Headline({ own, holding }: { own: Metrics; holding: Metrics }) {
  return (
    <section class="card headline" aria-label="Main metrics">
      {HEADLINE.map((name) => (
        <div key={name}>
          <MetricLabel name={name} />
          <strong>
            <Figure name={name} of={own} />
          </strong>
          <small>{beside(name, own, holding)}</small>
        </div>
      ))}
    </section>
  );
}

interface Columns {
  columns: [head: ComponentChildren, metrics: Metrics | null][];
  /** All of them by default. */
  names?: MetricName[];
}

export function MetricTable({
  columns,
  names = language.value.metrics.map(({ name }) => name),
}: Columns) {
  return (
    <table class="table metrics">
      <thead>
        <tr>
          <th class="words">Metric</th>
          {columns.map(([head]) => (
            <th>{head}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {names.map((name) => (
          <tr key={name}>
            <th scope="row" class="words">
              <MetricLabel name={name} />
            </th>
            {columns.map(([, metrics]) => (
              <td>
                <Figure name={name} of={metrics} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function MetricHeads({ names }: { names: MetricName[] }) {
  return (
    <>
      {names.map((name) => (
        <th key={name}>
          <MetricLabel name={name} />
        </th>
      ))}
    </>
  );
}

export function MetricCells({ names, of }: { names: MetricName[]; of: Metrics | null }) {
  return (
    <>
      {names.map((name) => (
        <td key={name}>
          <Figure name={name} of={of} />
        </td>
      ))}
    </>
  );
}
