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

/** The figures that a trader reads first, each over buy-and-hold's. */
export function Headline({ own, holding }: { own: Metrics; holding: Metrics }) {
  return (
    <section class="card headline" aria-label="Main metrics">
      {HEADLINE.map((name) => (
        <div key={name}>
          <MetricLabel name={name} />
          <strong>
            <Figure name={name} of={own} />
          </strong>
          <small>
            {own.ruined && name === "total_return" ? (
              <b class="loss">ruined</b>
            ) : (
              <>
                holding <Figure name={name} of={holding} />
              </>
            )}
          </small>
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
