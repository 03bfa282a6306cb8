/** The same search on shuffled bars, where there is nothing to find. */

import { Shuffle } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { histogram } from "../../charts/histogram";
import { format } from "../../format";
import type { PermuteResult } from "../api/types";
import { describeRow } from "../logic/params";
import { count } from "../logic/words";
import { setValues } from "../state/compiler";
import { slots } from "../state/jobs";
import { permuteForm } from "../state/options";
import { scoreOf } from "../state/session";
import { Button } from "../ui/Buttons";
import { Drawn } from "../ui/Drawn";
import { bind, NumberField } from "../ui/Fields";
import { MetricTable } from "../ui/Figures";
import { Card, Empty, VerdictCard } from "../ui/Text";
import { Outcome } from "./Outcome";
import { SearchForm } from "./Search";

function Shuffled({ result }: { result: PermuteResult }) {
  const { best, by, as_good, shuffles, p_value } = result;
  const score = scoreOf(by);
  const bins = useMemo(() => {
    const mark = best.score === null ? undefined : { value: best.score, label: "real bars" };
    return result.histogram && { ...result.histogram, mark };
  }, [result]);
  const how = { format: score.format, counted: "shuffles", measure: score.label };
  return (
    <Card title={`The best ${score.label} of each shuffle`}>
      <p class="lead">
        <strong>p = {format(p_value, "ratio")}</strong> {format(as_good, "count")} of{" "}
        {count(shuffles, "shuffle")} did as well as the real bars
      </p>
      {bins ? (
        <Drawn key={by} data={bins} draw={(host, data) => histogram(host, data, how)} />
      ) : (
        <p class="hint">No shuffle had a row with a score.</p>
      )}
    </Card>
  );
}

export function Permutation() {
  const empty = (
    <Empty icon={Shuffle} title="Does it do as well on noise?">
      <p>
        The bars' moves are shuffled, which keeps their sizes and destroys every pattern in time.
        The whole search is repeated on each shuffle. A real edge beats nearly all of them.
      </p>
    </Empty>
  );
  return (
    <>
      <SearchForm>
        <NumberField
          label="Shuffles"
          {...bind(permuteForm, "shuffles")}
          whole
          least={1}
          usual={200}
          help="It takes 19 to reach a p-value of 0.05. Stopping keeps those that are finished."
        />
      </SearchForm>
      <Outcome slot={slots.permute} empty={empty}>
        {({ result }) => (
          <>
            <VerdictCard verdict={result.verdict} />
            <div class="pair mapped">
              <Shuffled result={result} />
              <Card title="Best row on the real bars">
                <div class="chosen">
                  <p class="row">{describeRow(result.best.params)}</p>
                  <MetricTable columns={[["Value", result.best.metrics]]} />
                </div>
                <Button onClick={() => setValues(result.best.params)}>
                  Move the sliders to it
                </Button>
              </Card>
            </div>
          </>
        )}
      </Outcome>
    </>
  );
}
