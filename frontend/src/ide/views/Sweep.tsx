/** A metric over two params or one, its best rows, and the verdict on them. */

import { ArrowRight, Grid3x3 } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { equitySpark } from "../../charts/equity";
import { heatMap } from "../../charts/heat";
import { profile } from "../../charts/profile";
import { format } from "../../format";
import type { Heat, MetricName, SweepResult } from "../api/types";
import { describeRow, rowAt, same, valueIn } from "../logic/params";
import { capital, count } from "../logic/words";
import { params, setValues, values } from "../state/compiler";
import { ranged, slots, sweepIsLive, sweepPlan, viewports } from "../state/jobs";
import { sweepForm } from "../state/options";
import { scoreOf, view } from "../state/session";
import { patch } from "../state/storage";
import { Button } from "../ui/Buttons";
import { Drawn } from "../ui/Drawn";
import { bind, NumberField, SelectField } from "../ui/Fields";
import { MetricCells, MetricHeads, MetricTable } from "../ui/Figures";
import { Card, Conclusion, Empty, Ticked, VerdictCard, Waiting } from "../ui/Text";
import { Export } from "./Export";
import { looksStale, Outcome } from "./Outcome";
import { Filters, Form, filtersOf, RankBy } from "./Search";

const BESIDE: MetricName[] = ["total_return", "sharpe", "max_drawdown", "trades", "win_rate"];

function Options() {
  const [form, { map, swept, rows, usualPoints }] = [sweepForm.value, sweepPlan.value];
  const [x = "", y = null] = map;
  const names = ranged.value.map(({ name }) => [name, name] as const);
  const pace = sweepIsLive.value ? "follows your edits" : "waits for Run";
  return (
    <Form
      summary={`Up to ${count(rows, "row")}${filtersOf(form)} · ${pace}`}
      more={
        <>
          <NumberField
            label="Values a range"
            {...bind(sweepForm, "points")}
            whole
            least={2}
            usual={usualPoints}
            disabled={swept.every(({ step }) => step !== null)}
            help="How many values a range with no `step` has. By default, as many as this engine sweeps quickly, up to 100."
          />
          <Filters form={sweepForm} />
        </>
      }
    >
      <SelectField
        label="Across"
        value={x}
        options={names}
        onChange={(next) => patch(sweepForm, { x: next, y: next === y ? x : y })}
      />
      <SelectField<string | null>
        label="Up"
        value={y}
        options={[...names.filter(([name]) => name !== x), [null, "None: a line"]]}
        onChange={(next) => patch(sweepForm, { x, y: next })}
      />
      <RankBy label="Metric" form={sweepForm} />
      <SelectField
        label="Other params"
        {...bind(sweepForm, "all")}
        value={form.all || undefined}
        disabled={names.length <= map.length}
        options={[
          [undefined, "At their sliders"],
          [true, "Swept too"],
        ]}
        help="If they are swept too, each cell shows the best of its rows."
      />
      <SelectField
        label="Follow edits"
        {...bind(sweepForm, "follow")}
        options={[
          ["quick", "When it is quick"],
          ["always", "Always"],
          ["never", "Never"],
        ]}
      />
    </Form>
  );
}

const sliderOf = (name: string) => {
  const param = params.value.find((one) => one.name === name);
  return param ? valueIn(values.value, param) : Number.NaN;
};

function pick(cell: number): void {
  const heat = slots.sweep.shown.peek()?.result.heat;
  if (heat) setValues(rowAt(heat, cell));
}

function Scores({ heat, result: { by, lowest_wins, top } }: { heat: Heat; result: SweepResult }) {
  const { label, format } = scoreOf(by);
  const current = heat.params.map(sliderOf);
  const data = useMemo(() => {
    const marked = heat.params.map((name) => top[0]?.params[name] ?? Number.NaN);
    return { ...heat, marked, current };
  }, [heat, String(current)]);
  const how = { score: label, format, lowestWins: lowest_wins, onPick: pick };
  const draw = heat.params.length > 1 ? heatMap : profile;
  return (
    <Drawn
      key={`${by} ${heat.params}`}
      class="map"
      data={data}
      draw={(host, map) => draw(host, map, how)}
    />
  );
}

/** The backtest at the sliders, which a click on a cell moves. */
function Chosen() {
  const [result, fault] = [slots.run.shown.value?.result, slots.run.fault.value];
  const chart = viewports.run.chart.value;
  return (
    <Card title="Chosen row">
      {fault && (
        <p class="hint">
          <Ticked text={fault.message} />
        </p>
      )}
      {!result && !fault && <Waiting>Running…</Waiting>}
      {result && (
        <div
          class={looksStale(slots.run) ? "chosen stale" : "chosen"}
          aria-busy={slots.run.stale.value}
        >
          <p class="row">{describeRow(result.params)}</p>
          <MetricTable columns={[["Value", result.metrics]]} />
          {chart && (
            <figure class="spark">
              <figcaption class="note">
                Equity {viewports.run.zoomed.value ? "in the zoomed span" : "against holding"}
              </figcaption>
              <Drawn
                data={chart.equity}
                draw={(host, lines) =>
                  equitySpark(host, lines, {
                    height: Math.min(Math.max(innerHeight - 720, 44), 180),
                  })
                }
              />
            </figure>
          )}
        </div>
      )}
      <Button icon={ArrowRight} onClick={() => (view.value = "run")}>
        Open its backtest
      </Button>
    </Card>
  );
}

function Top({ result: { top, by, buy_and_hold } }: { result: SweepResult }) {
  const names = Object.keys(top[0]?.params ?? {});
  const score = scoreOf(by);
  const metric = BESIDE.find((name) => name === by);
  const beside = metric ? [metric, ...BESIDE.filter((name) => name !== by)] : BESIDE;
  return (
    <Card
      title="Top rows"
      note="Click one to run it"
      actions={<Export slot={slots.sweep} of="rows" />}
    >
      {top.length === 0 && (
        <p class="hint">No row was ranked: none made a trade, or none passed the filters.</p>
      )}
      {top.length > 0 && (
        <div class="scrolls">
          <table class="table picks">
            <thead>
              <tr>
                <th class="words">Rank</th>
                {names.map((name) => (
                  <th key={name}>
                    <code>{name}</code>
                  </th>
                ))}
                {!metric && <th>{capital(score.label)}</th>}
                <MetricHeads names={beside} />
              </tr>
            </thead>
            <tbody>
              {top.map((row, at) => (
                <tr
                  aria-current={names.every((name) => same(sliderOf(name), row.params[name] ?? 0))}
                  onClick={() => setValues(row.params)}
                >
                  <td class="words">
                    <button type="button" class="link" aria-label={`Run the row ranked ${at + 1}`}>
                      {at + 1}
                    </button>
                  </td>
                  {names.map((name) => (
                    <td key={name}>{row.params[name]}</td>
                  ))}
                  {!metric && <td>{format(row.score, score.format)}</td>}
                  <MetricCells names={beside} of={row.metrics} />
                </tr>
              ))}
            </tbody>
            <tfoot>
              <tr>
                <td class="words" colSpan={names.length + (metric ? 1 : 2)}>
                  Buy and hold
                </td>
                <MetricCells names={beside} of={buy_and_hold} />
              </tr>
            </tfoot>
          </table>
        </div>
      )}
    </Card>
  );
}

function Luck({ verdict, top }: SweepResult) {
  if (verdict) return <VerdictCard verdict={verdict} />;
  return top.length > 0 && slots.sweep.work.value ? (
    <Card title="Is the winner luck?">
      <Waiting>Weighing it against the other rows…</Waiting>
    </Card>
  ) : null;
}

export function Sweep() {
  const canSweep = ranged.value.length > 0;
  const empty = (
    <Empty icon={Grid3x3} title={canSweep ? "No sweep yet" : "Nothing to sweep"}>
      {canSweep ? (
        <p>Run tries every row of the grid, and maps the results.</p>
      ) : (
        <p>
          Give a param a range, as in <code>param n = 20 in [5, 100]</code>.
        </p>
      )}
    </Empty>
  );
  return (
    <>
      {canSweep && <Options />}
      <Outcome slot={slots.sweep} empty={empty}>
        {({ result }) => (
          <>
            <div class="pair mapped">
              <Card
                title={`${capital(scoreOf(result.by).label)} of ${count(result.rows, "backtest")}`}
                note={
                  result.heat?.params.length === 2
                    ? "The best is ringed. Click a cell to run it"
                    : "Click a point to run it"
                }
                actions={result.verdict && <Conclusion of={result.verdict.conclusion} />}
              >
                {result.heat ? (
                  <Scores heat={result.heat} result={result} />
                ) : (
                  <p class="hint">There is no map of these rows.</p>
                )}
              </Card>
              <Chosen />
            </div>
            <Luck {...result} />
            <Top result={result} />
          </>
        )}
      </Outcome>
    </>
  );
}
