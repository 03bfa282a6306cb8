/** Choosing a row on some bars, and trading it on those that follow. */

import { Footprints } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { foldChart } from "../../charts/folds";
import type { Span, WalkResult } from "../api/types";
import { describeRow } from "../logic/params";
import { between, secondsOf } from "../logic/words";
import { setValues } from "../state/compiler";
import { slots, viewports } from "../state/jobs";
import { walkForm } from "../state/options";
import { Drawn } from "../ui/Drawn";
import { bind, CheckField, NumberField, TextField } from "../ui/Fields";
import { Figure, Headline, MetricLabel } from "../ui/Figures";
import { Card, Empty, VerdictCard } from "../ui/Text";
import { Account } from "./Account";
import { Outcome } from "./Outcome";
import { SearchForm } from "./Search";
import { Trades } from "./Trades";

const LENGTH = "A time such as `180d`, or a number of bars.";
const COMPARED = ["sharpe", "total_return"] as const;

const ends = (span: Span): [number, number] => [
  secondsOf(span.first_time),
  secondsOf(span.last_time),
];

function RowLink({ params }: { params: Record<string, number> }) {
  return (
    <button
      type="button"
      class="link"
      title="Move the sliders to this row"
      onClick={() => setValues(params)}
    >
      {describeRow(params)}
    </button>
  );
}

/** A result in the history may be older than `next`. */
function Next({ next, clock }: Partial<Pick<WalkResult, "next">> & Pick<WalkResult, "clock">) {
  if (!next || Object.keys(next.params).length === 0) return null;
  return (
    <Card title="The row to trade next" note="Nothing has tested this choice">
      <p>
        <RowLink params={next.params} />, {next.in_sample ? "chosen" : "kept, as no row won"} on{" "}
        {between(next.train, clock)}
      </p>
    </Card>
  );
}

function Folds({ folds, clock }: Pick<WalkResult, "folds" | "clock">) {
  const lanes = useMemo(
    () =>
      folds.map(({ train, test, out_of_sample }) => ({
        train: ends(train),
        test: ends(test),
        gain: out_of_sample?.total_return ?? null,
      })),
    [folds],
  );
  return (
    <Card title="Folds" note="Each trains on the grey bars, and is tested on the coloured ones">
      <Drawn data={lanes} draw={(host, data) => foldChart(host, data, clock)} />
      <div class="scrolls">
        <table class="table">
          <thead>
            <tr>
              <th class="words">Fold</th>
              <th class="words">Tested on</th>
              <th class="words">Chosen row</th>
              {COMPARED.map((name) => (
                <th key={name}>
                  <MetricLabel name={name} />
                  <br />
                  training → test
                </th>
              ))}
              <th>
                <MetricLabel name="trades" />
                <br />
                test
              </th>
            </tr>
          </thead>
          <tbody>
            {folds.map(({ test, params, in_sample, out_of_sample, why_flat }, at) => (
              <tr>
                <td class="words">{at + 1}</td>
                <td class="words">{between(test, clock)}</td>
                <td class="words wraps">
                  {params && <RowLink params={params} />}
                  {params && why_flat ? `, kept: ${why_flat}` : why_flat}
                </td>
                {COMPARED.map((name) => (
                  <td key={name}>
                    <Figure name={name} of={in_sample} /> →{" "}
                    <Figure name={name} of={out_of_sample} />
                  </td>
                ))}
                <td>
                  <Figure name="trades" of={out_of_sample} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

export function WalkForward() {
  const { train, test } = walkForm.value;
  const more = (
    <>
      <TextField
        label="Training length"
        {...bind(walkForm, "train")}
        usual="by the folds"
        help={`${LENGTH} Give the test's length too.`}
      />
      <TextField
        label="Test length"
        {...bind(walkForm, "test")}
        usual="by the folds"
        help={LENGTH}
      />
      <TextField
        label="Gap"
        {...bind(walkForm, "gap")}
        usual="none"
        help={`Left unused between training and testing. ${LENGTH}`}
      />
      <CheckField
        label="Anchored"
        {...bind(walkForm, "anchored")}
        help="Training always starts at the first bar, and does not roll."
      />
    </>
  );
  const empty = (
    <Empty icon={Footprints} title="Would choosing a row have paid?">
      <p>
        Each fold sweeps its training bars, takes the best row, and trades it on the bars that
        follow. The tests are joined into one account, none of which was seen in advance.
      </p>
    </Empty>
  );
  return (
    <>
      <SearchForm more={more}>
        <NumberField
          label="Folds"
          {...bind(walkForm, "folds")}
          whole
          least={1}
          usual={5}
          disabled={Boolean(train || test)}
          help="Equal test windows, each trained on three times its length."
        />
      </SearchForm>
      <Outcome slot={slots.walkforward} empty={empty}>
        {({ result }) => (
          <>
            <VerdictCard verdict={result.verdict} />
            <Headline own={result.out_of_sample} holding={result.buy_and_hold} />
            <Folds folds={result.folds} clock={result.clock} />
            <Next next={result.next} clock={result.clock} />
            <Account title="Out of sample" viewport={viewports.walkforward} />
            <Trades slot={slots.walkforward} viewport={viewports.walkforward} />
          </>
        )}
      </Outcome>
    </>
  );
}
