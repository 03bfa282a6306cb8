/** The bars, how they were understood, and the terms of trading on them. */

import { format } from "../../format";
import { COSTS, DATA_KEYS, SETTINGS_KEYS, USUAL } from "../api/schema";
import type { DataInfo } from "../api/types";
import { capital, count, dataName, when } from "../logic/words";
import { slots } from "../state/jobs";
import { data, settings, usualCosts } from "../state/market";
import { bind, CheckField, NumberField, OtherFields, SelectField, TextField } from "../ui/Fields";
import { Card, Facts, Waiting } from "../ui/Text";
import { DataSets, Fetch } from "./DataSets";
import { Refused, Warnings } from "./Outcome";

const PRICES = ["open", "high", "low", "close"] as const;
const MOMENT =
  "A date or time on the bars' own clock, such as `2024-03` or `2024-03-01T09:30`, or a bar number such as `bar:500`.";

function Understood({ info }: { info: DataInfo }) {
  const columns = Object.entries(info.columns).map(([part, name]) =>
    part === name ? `\`${name}\`` : `${part} from \`${name}\``,
  );
  const isFile = data.value.name !== undefined;
  const ofFile: [string, string | null][] = [
    ["format", info.format],
    ["symbol", info.symbol],
    ["columns", columns.join(", ")],
    ["other columns", info.other_columns.join(", ")],
    ["not used", info.unused_columns.join(", ")],
    ["date format", info.date_format],
    ["time zone", info.timezone],
    ["decimal mark", info.decimal],
  ];
  return (
    <>
      <Facts
        facts={[
          [
            "bars",
            `${format(info.bars, "count")} of ${info.interval}, ${format(info.bars_per_year, "count")} a year`,
          ],
          ...(isFile ? ofFile : []),
          ["gaps", format(info.gaps, "count")],
          ["skipped", count(info.skipped, "row")],
          ["fingerprint", `\`${info.fingerprint.slice(0, 16)}\``],
          ["notes", info.notes.join("\n")],
        ]}
      />
      <div class="scrolls">
        <table class="table">
          <thead>
            <tr>
              <th class="words">Bar</th>
              <th class="words">Time, {info.clock.name}</th>
              {[...PRICES, "volume"].map((name) => (
                <th key={name}>{capital(name)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {(["first", "last"] as const).map((end) => (
              <tr key={end}>
                <td class="words">{capital(end)}</td>
                <td class="words">{when(info[end].time, info.clock)}</td>
                {[...PRICES, "volume" as const].map((name) => (
                  <td key={name}>{format(info[end][name], "price")}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

function Reading() {
  const slot = slots.data;
  const [shown, fault, isStale] = [slot.shown.value, slot.fault.value, slot.stale.value];
  const isFile = data.value.name !== undefined;
  const resamplings = "1m 3m 5m 15m 30m 1h 2h 4h 6h 12h 1d 1w 1mo"
    .split(" ")
    .map((one) => [one, one] as const);
  return (
    <Card title="How it was understood" note={dataName(data.value)}>
      {fault && <Refused fault={fault} retry={() => slot.retry()} />}
      {!fault && !shown && <Waiting>Reading…</Waiting>}
      {!fault && shown && (
        <div class={isStale ? "result stale" : "result"} aria-busy={isStale}>
          <Warnings of={[...shown.result.warnings, ...shown.warnings]} />
          <Understood info={shown.result} />
        </div>
      )}
      <div class="fields even ruled">
        <SelectField
          label="Resample to"
          {...bind(data, "resample")}
          options={[[undefined, "As they are"], ...resamplings]}
        />
        {!isFile && (
          <NumberField label="Minutes" {...bind(data, "bars")} whole least={2} usual={100_000} />
        )}
        <TextField
          label="Time zone"
          {...bind(data, "timezone")}
          usual="the file's"
          help="The zone of times that name none, and the clock that is shown: `America/New_York` or `+02:00`."
        />
        <TextField
          label="Session"
          {...bind(data, "session")}
          usual="midnight to midnight"
          help="The hours of a trading day: `09:30-16:00`, or `18:00-17:00` for one that starts the evening before. Other bars are dropped."
        />
        {isFile && (
          <>
            <SelectField
              label="Stamped at"
              {...bind(data, "stamps")}
              options={[
                [undefined, "Detected"],
                ["start", "The bar's start"],
                ["end", "The bar's end"],
              ]}
            />
            <TextField
              label="Date format"
              {...bind(data, "date_format")}
              usual="detected"
              help="`dmy`, `mdy` or `ymd`; a pattern such as `%d.%m.%Y %H:%M`; or what a number counts: `s`, `ms`, `us`, `ns`, `days` or `excel`."
            />
            <SelectField
              label="Decimal mark"
              {...bind(data, "decimal")}
              options={[
                [undefined, "Detected"],
                ["point", "Point"],
                ["comma", "Comma"],
              ]}
            />
            <TextField
              label="Columns"
              {...bind(data, "columns")}
              usual="detected"
              help="Pairs such as `close=Last,volume=7`, or every column in order: `date,open,high,low,close,_`."
            />
            <TextField label="Symbol in the file" {...bind(data, "symbol")} usual="the only one" />
            <TextField
              label="Sheet"
              {...bind(data, "sheet")}
              usual="detected"
              help="A workbook's sheet, by name or number."
            />
            <TextField
              label="Interval"
              {...bind(data, "interval")}
              usual="by its times"
              help="For a file with no times, such as `1d`."
            />
            <SelectField
              label="Prices"
              {...bind(data, "adjust")}
              options={[
                [undefined, "Adjusted if possible"],
                [true, "Adjusted, or refused"],
                [false, "As printed"],
              ]}
              help="An adjusted close, such as `Adj Close`, takes in splits and dividends. A strategy reads the printed close as `input raw_close`."
            />
            <CheckField
              label="Repair"
              {...bind(data, "repair")}
              help="Drops faulty rows, keeps the last of two bars for one time, and accepts holes in fetched bars."
            />
            <OtherFields
              form={data}
              keys={DATA_KEYS}
              but={[
                "name",
                "bars",
                "resample",
                "timezone",
                "session",
                "stamps",
                "date_format",
                "decimal",
                "columns",
                "symbol",
                "sheet",
                "interval",
                "adjust",
                "repair",
              ]}
            />
          </>
        )}
      </div>
    </Card>
  );
}

function Terms() {
  return (
    <Card title="Dates and costs" note="For every view">
      <div class="fields even">
        <TextField
          label="From"
          {...bind(settings, "from")}
          usual="the first bar"
          help={`${MOMENT} Indicators still read the bars before it.`}
        />
        <TextField
          label="To"
          {...bind(settings, "to")}
          usual="the end"
          help={`${MOMENT} It is left out.`}
        />
        <NumberField label="Cash" {...bind(settings, "cash")} least={0} usual={USUAL.cash} />
        <SelectField
          label="Usual costs of"
          {...bind(settings, "costs")}
          options={[
            [undefined, "The defaults"],
            ...Object.keys(COSTS).map((name) => [name, name] as const),
          ]}
          help="A market's usual fee and slippage, for those of the two fields that are empty."
        />
        <NumberField
          label="Fee, %"
          {...bind(settings, "fee")}
          percent
          least={0}
          below={1}
          usual={usualCosts.value.fee}
          help="Paid on the notional of each fill."
        />
        <NumberField
          label="Slippage, %"
          {...bind(settings, "slippage")}
          percent
          least={0}
          below={1}
          usual={usualCosts.value.slippage}
          help="Every buy fills this much above its price, and every sale this much below."
        />
        <NumberField
          label="Warm-up"
          {...bind(settings, "warmup")}
          whole
          least={0}
          usual="each row's own"
          help="Entry signals before this bar are dropped."
        />
        <NumberField
          label="Bars a year"
          {...bind(settings, "bars_per_year")}
          least={0}
          usual="by the times"
          help="For annualising, in place of the calendar."
        />
        <OtherFields
          form={settings}
          keys={SETTINGS_KEYS}
          but={["from", "to", "cash", "costs", "fee", "slippage", "warmup", "bars_per_year"]}
        />
      </div>
    </Card>
  );
}

export function Data() {
  return (
    <div class="pair sourced">
      <div class="column">
        <DataSets />
        <Fetch />
      </div>
      <div class="column">
        <Reading />
        <Terms />
      </div>
    </div>
  );
}
