/** One row of params on the chosen bars. */

import { ChartCandlestick } from "lucide-preact";
import { histogram } from "../../charts/histogram";
import { monthTable } from "../../charts/months";
import type { RunResult } from "../api/types";
import { slots, viewports } from "../state/jobs";
import { Drawn } from "../ui/Drawn";
import { Headline, MetricTable } from "../ui/Figures";
import { Card, Empty, Facts, Waiting } from "../ui/Text";
import { Account } from "./Account";
import { Outcome } from "./Outcome";
import { Trades } from "./Trades";

function Trust({ robustness }: Pick<RunResult, "robustness">) {
  return (
    <Card title="How far to trust it">
      {robustness && <Facts facts={robustness} />}
      {!robustness &&
        (slots.run.work.value ? (
          <Waiting>Resampling the returns…</Waiting>
        ) : (
          <p class="hint">Run it to the end for a verdict.</p>
        ))}
    </Card>
  );
}

export function Backtest() {
  const empty = (
    <Empty icon={ChartCandlestick} title="No backtest yet">
      <p>It follows the editor and the sliders. Run keeps one in the history.</p>
    </Empty>
  );
  return (
    <Outcome slot={slots.run} empty={empty}>
      {({ result }) => (
        <>
          <Headline own={result.metrics} holding={result.buy_and_hold} />
          <Account title="Account" viewport={viewports.run} />
          <Trades slot={slots.run} viewport={viewports.run} />
          <div class="pair">
            <Card title="All metrics">
              <MetricTable
                columns={[
                  ["Strategy", result.metrics],
                  ["Buy and hold", result.buy_and_hold],
                ]}
              />
            </Card>
            <Card title="Profit and loss of the trades">
              {result.pnl ? (
                <Drawn
                  data={result.pnl}
                  draw={(host, bins) =>
                    histogram(host, bins, {
                      format: "money",
                      counted: "trades",
                      measure: "P&L",
                      signed: true,
                    })
                  }
                />
              ) : (
                <p class="hint">There are no trades to count.</p>
              )}
            </Card>
          </div>
          <Card title="Returns by month">
            <Drawn class="scrolls" data={result.months} draw={monthTable} />
          </Card>
          <Trust robustness={result.robustness} />
        </>
      )}
    </Outcome>
  );
}
