/** Breeding whole strategies, and testing the winner on bars that the search never saw. */

import { Dna, FileInput } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { fitnessChart } from "../../charts/fitness";
import { format } from "../../format";
import type { EvolveResult, Spent } from "../api/types";
import { Source } from "../editor/Source";
import { between, count } from "../logic/words";
import { openDraft, source as openSource } from "../state/drafts";
import { slots, viewports } from "../state/jobs";
import { evolveForm } from "../state/options";
import { server } from "../state/session";
import { Button } from "../ui/Buttons";
import { Drawn } from "../ui/Drawn";
import { bind, CheckField, NumberField } from "../ui/Fields";
import { MetricTable } from "../ui/Figures";
import { Help } from "../ui/Help";
import { Card, Empty, VerdictCard } from "../ui/Text";
import { Account } from "./Account";
import { Outcome } from "./Outcome";
import { Form } from "./Search";

const GENERATIONS = 20;
const FITNESS =
  "About a t-statistic: the median row's Sharpe ratio over several periods, less its standard error and a little for size.";

export const spending = ({ calls, input_tokens, output_tokens }: Spent) =>
  `${count(calls, "call")} to Claude, ${count(input_tokens, "token")} in and ${format(output_tokens, "count")} out`;

function Options() {
  const hasKey = server.value?.claude === true;
  const isGuided = hasKey && evolveForm.value.claude;
  const more = (
    <>
      <NumberField
        label="Rows each"
        {...bind(evolveForm, "rows_each")}
        whole
        least={1}
        usual={64}
        help="Rows of params for each strategy."
      />
      <NumberField
        label="Periods"
        {...bind(evolveForm, "periods")}
        whole
        least={1}
        usual={4}
        help="Periods that each row is scored in."
      />
      <NumberField
        label="Least trades"
        {...bind(evolveForm, "min_trades")}
        whole
        least={0}
        usual={30}
        help="A row with fewer has no score."
      />
      {isGuided && (
        <>
          <NumberField
            label="Ask every"
            {...bind(evolveForm, "claude_every")}
            whole
            least={1}
            usual={3}
            help="Generations between two questions to Claude."
          />
          <NumberField
            label="Most calls"
            {...bind(evolveForm, "claude_calls")}
            whole
            least={1}
            usual={10}
          />
        </>
      )}
    </>
  );
  return (
    <Form more={more} summary="The last 20% of the bars are held out">
      <NumberField
        label="Population"
        {...bind(evolveForm, "population")}
        whole
        least={1}
        usual={200}
        help="New strategies in each generation."
      />
      <NumberField
        label="Generations"
        {...bind(evolveForm, "generations")}
        whole
        least={1}
        usual={GENERATIONS}
      />
      <NumberField
        label="Seed"
        {...bind(evolveForm, "seed")}
        whole
        least={0}
        usual={0}
        help="Trying seeds until one passes makes the holdout part of the search."
      />
      <CheckField label="Include the open strategy" {...bind(evolveForm, "seeded")} />
      {hasKey && (
        <CheckField
          label="Guided by Claude"
          {...bind(evolveForm, "claude")}
          help="Claude is sent the best sources and their fitness, and adds strategies. No bars are sent."
        />
      )}
    </Form>
  );
}

function Fitness({
  result: { generations, claude },
  planned,
}: {
  result: EvolveResult;
  planned: number;
}) {
  const data = useMemo(() => ({ generations, planned }), [generations, planned]);
  const tried = generations.reduce((sum, { strategies }) => sum + strategies, 0);
  const notes = [count(generations.length, "generation"), count(tried, "strategy", "strategies")];
  return (
    <Card
      title="Fitness by generation"
      note={[...notes, ...(claude.calls > 0 ? [spending(claude)] : [])].join(" · ")}
    >
      <Drawn data={data} draw={fitnessChart} />
    </Card>
  );
}

function Holdout({ best, search, holdout, clock }: EvolveResult) {
  if (!best || !search || !holdout) return null;
  const { source, fitness } = best;
  const load = (
    <Button icon={FileInput} onClick={() => openDraft("evolved", source, { base: null })}>
      Load the winner
    </Button>
  );
  return (
    <div class="pair">
      <Card title="Holdout" note={between(holdout.span, clock)}>
        <MetricTable
          columns={[
            ["Search", search.metrics],
            ["Holdout", holdout.metrics],
            ["Holding it", holdout.buy_and_hold],
          ]}
        />
      </Card>
      <Card title="Winner" note={`Fitness ${format(fitness, "ratio")}`} actions={load}>
        <Source text={source} />
      </Card>
    </div>
  );
}

const rulesOf = (source: string) =>
  source
    .split("\n")
    .filter((line) => /^\w+ when /.test(line))
    .join("; ");

function Population({ survivors }: Pick<EvolveResult, "survivors">) {
  return (
    <Card title="Population" note="The survivors, fittest first. Click one to load it">
      {survivors.length === 0 && (
        <p class="hint">No strategy has traded enough to have a fitness.</p>
      )}
      {survivors.length > 0 && (
        <div class="scrolls trades">
          <table class="table picks">
            <thead>
              <tr>
                <th class="words">Rank</th>
                <th>
                  <span class="label">
                    Fitness <Help about="fitness" text={FITNESS} />
                  </span>
                </th>
                <th>
                  <span class="label">
                    Size{" "}
                    <Help
                      about="size"
                      text="Its rules, settings, and different values and operations."
                    />
                  </span>
                </th>
                <th class="words">Family</th>
                <th class="words">Rules</th>
              </tr>
            </thead>
            <tbody>
              {survivors.map(({ source, fitness, size, family }, at) => (
                <tr
                  aria-current={source === openSource.value}
                  onClick={() => openDraft(`evolved-${at + 1}`, source)}
                >
                  <td class="words">
                    <button
                      type="button"
                      class="link"
                      aria-label={`Load the strategy ranked ${at + 1}`}
                    >
                      {at + 1}
                    </button>
                  </td>
                  <td>{format(fitness, "ratio")}</td>
                  <td>{size}</td>
                  <td class="words clipped" title={family}>
                    {family}
                  </td>
                  <td class="words clipped most" title={source}>
                    <code>{rulesOf(source)}</code>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Card>
  );
}

export function Evolution() {
  const empty = (
    <Empty icon={Dna} title="Let a search write the strategy">
      <p>
        It breeds strategies on the first 80% of the bars, and runs the winner once on the rest.
        Stop it at any time, and its best so far is tested.
      </p>
    </Empty>
  );
  return (
    <>
      <Options />
      <Outcome slot={slots.evolve} empty={empty}>
        {({ result, request }) => (
          <>
            {result.verdict && <VerdictCard verdict={result.verdict} />}
            <Fitness result={result} planned={request.generations ?? GENERATIONS} />
            <Holdout {...result} />
            <Population survivors={result.survivors} />
            <Account title="On the holdout" viewport={viewports.evolve} />
          </>
        )}
      </Outcome>
    </>
  );
}
