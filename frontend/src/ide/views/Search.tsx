/** The fields that say which rows a search tries, and how it ranks them. */

import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Rows } from "../api/types";
import { capital, count } from "../logic/words";
import { ranged, searchPlan } from "../state/jobs";
import { searchForm } from "../state/options";
import { language } from "../state/session";
import { patch } from "../state/storage";
import { bind, CheckField, NumberField, SelectField, TextField } from "../ui/Fields";

type Ranking = Pick<Rows, "by" | "where" | "min_trades">;

export function RankBy<T extends Ranking>({ form, label }: { form: Signal<T>; label: string }) {
  const { value = "sharpe", onChange } = bind(form as Signal<Ranking>, "by");
  const metrics = language.value.metrics.filter(({ name }) => name !== "ruined");
  const options = metrics.map(({ name, label }): [string, string] => [name, capital(label)]);
  return (
    <SelectField
      label={label}
      value={value}
      onChange={onChange}
      options={[...options, ["plateau", "Plateau of Sharpe"]]}
    />
  );
}

export function Filters<T extends Ranking>({ form }: { form: Signal<T> }) {
  const own = form as Signal<Ranking>;
  return (
    <>
      <NumberField
        label="Least trades"
        {...bind(own, "min_trades")}
        whole
        least={0}
        usual="any"
        help="Rows with fewer trades are left out of the ranking."
      />
      <TextField
        label="Only rows where"
        {...bind(own, "where")}
        wide
        usual="max_drawdown < 0.3"
        help="A test of metrics that a row must pass to be ranked."
      />
      <TextField
        label="Rank by an expression"
        {...bind(own, "by")}
        wide
        usual="cagr - 2 * max_drawdown"
        help="Any arithmetic of metrics. The highest wins."
      />
    </>
  );
}

/** A form's first line, and the rest behind a disclosure. */
export function Form({
  children,
  more,
  summary,
}: Record<"children" | "more", ComponentChildren> & { summary?: string }) {
  return (
    <section class="card form" aria-label="Options">
      <div class="fields">{children}</div>
      <details>
        <summary>
          More options <span class="note">{summary}</span>
        </summary>
        <div class="fields">{more}</div>
      </details>
    </section>
  );
}

export const filtersOf = ({ min_trades, where }: Ranking) =>
  [
    min_trades ? ` · ${count(min_trades, "trade")} or more` : "",
    where ? ` · where ${where}` : "",
  ].join("");

/** The form of a test that repeats a whole search. */
export function SearchForm({
  children,
  more,
}: {
  children: ComponentChildren;
  more?: ComponentChildren;
}) {
  const [form, plan] = [searchForm.value, searchPlan.value];
  const vary = (name: string, varies?: boolean) => {
    const held = form.held.filter((other) => other !== name);
    patch(searchForm, { held: varies ? held : [...held, name] });
  };
  return (
    <Form
      summary={`Each search tries up to ${count(plan.rows, "row")}${filtersOf(form)}`}
      more={
        <>
          {more}
          <NumberField
            label="Values a range"
            {...bind(searchForm, "points")}
            whole
            least={2}
            usual={10}
            help="How many values a range with no `step` has in the grid."
          />
          <NumberField label="Seed" {...bind(searchForm, "seed")} whole least={0} usual={0} />
          <Filters form={searchForm} />
        </>
      }
    >
      {children}
      <RankBy label="Choose by" form={searchForm} />
      <NumberField
        label="Random rows"
        {...bind(searchForm, "random")}
        whole
        least={1}
        usual="the grid"
        help="Tries so many random rows in place of the whole grid."
      />
      {ranged.value.length > 0 && (
        <fieldset class="varied">
          <legend>Vary, or else hold at the slider</legend>
          {ranged.value.map(({ name }) => (
            <CheckField
              key={name}
              label={name}
              value={!form.held.includes(name)}
              onChange={(varies) => vary(name, varies)}
            />
          ))}
        </fieldset>
      )}
    </Form>
  );
}
