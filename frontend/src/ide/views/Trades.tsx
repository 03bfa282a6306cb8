/** Every trade, a page at a time. The server sorts them. */

import { ChevronLeft, ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import { type Format, format } from "../../format";
import { api } from "../api/client";
import type { Trade } from "../api/types";
import { secondsOf, when } from "../logic/words";
import { dragging } from "../state/compiler";
import type { Slot } from "../state/slot";
import type { AccountKind, Viewport } from "../state/viewport";
import { IconButton } from "../ui/Buttons";
import { toneOf } from "../ui/Figures";
import { Help } from "../ui/Help";
import { Card, Ticked, Waiting } from "../ui/Text";
import { useLoaded } from "../ui/useLoaded";
import { Export } from "./Export";

const PAGE = 50;

const COLUMNS: [key: keyof Trade, label: string, how: Format, help?: string][] = [
  ["number", "#", "count"],
  ["side", "Side", "text"],
  ["entry_time", "Entered", "time"],
  ["exit_time", "Left", "time"],
  ["entry_price", "Entry", "price"],
  ["exit_price", "Exit", "price"],
  ["qty", "Quantity", "price"],
  ["pnl", "P&L", "profit"],
  [
    "mfe",
    "MFE",
    "percent",
    "The furthest that the price went in the trade's favour, from its entry.",
  ],
  ["mae", "MAE", "percent", "The furthest that the price went against the trade, from its entry."],
  ["reason", "Reason", "text"],
];

const sideOf = (how: Format) => (how === "text" || how === "time" ? "words" : undefined);

export function Trades<K extends AccountKind>({
  slot,
  viewport,
}: {
  slot: Slot<K>;
  viewport: Viewport<K>;
}) {
  const shown = slot.shown.value;
  const of = shown?.id ?? shown?.kept;
  const [order, setOrder] = useState({ sort: "number", descending: false });
  // A page and a choice belong to one result.
  const [place, setPlace] = useState({ of, offset: 0, chosen: 0 });
  const { offset, chosen } = place.of === of ? place : { offset: 0, chosen: 0 };
  const load = () => slot.details((id) => api.trades(id, { ...order, offset, limit: PAGE }));
  const { value, fault, loading } = useLoaded(dragging.value ? null : load, [of, order, offset]);
  const total = value?.total ?? 0;

  const turn = (to: number) => setPlace({ of, offset: to, chosen });
  const sortBy = (sort: string) => {
    setOrder({ sort, descending: sort === order.sort && !order.descending });
    turn(0);
  };
  const choose = (trade: Trade, row: HTMLElement) => {
    row.querySelector("button")?.focus();
    setPlace({ of, offset, chosen: trade.number });
    viewport.focus([secondsOf(trade.entry_time), secondsOf(trade.exit_time)]);
    document.querySelector(".card:has(.stack)")?.scrollIntoView({ block: "start" });
  };
  const step = (event: KeyboardEvent) => {
    const row = (event.target as Element).closest("tr");
    const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[
      event.key
    ];
    const button = next?.querySelector("button");
    if (next === undefined) return;
    event.preventDefault();
    button?.click();
  };
  const clock = shown?.result.clock;
  // Midnight has no clock, which would look like a gap among times that have one.
  const hasClocks = value?.trades.some(({ entry_time }) => when(entry_time, clock).includes(" "));
  const moment = (time: string) => when(time, clock).padEnd(hasClocks ? 16 : 0, " 00:00");
  const cell = (trade: Trade, [key, , how]: (typeof COLUMNS)[number]) => {
    const text = how === "time" ? moment(String(trade[key])) : format(trade[key], how);
    if (key !== "number")
      return <td class={key === "pnl" ? toneOf(trade.pnl) : sideOf(how)}>{text}</td>;
    // Its click reaches the row.
    return (
      <td>
        <button type="button" class="link" aria-label={`Zoom to trade ${text}`}>
          {text}
        </button>
      </td>
    );
  };

  const range = `${format(offset + 1, "count")} to ${format(Math.min(offset + PAGE, total), "count")}`;
  const actions = total > 0 && (
    <>
      <span class="pages">
        {range} of {format(total, "count")}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={offset === 0}
        onClick={() => turn(offset - PAGE)}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={offset + PAGE >= total}
        onClick={() => turn(offset + PAGE)}
      />
      <Export slot={slot} of="trades" />
    </>
  );
  return (
    <Card
      title="Trades"
      note={total > 0 && "Click one to zoom to it, and step with ↑ and ↓"}
      actions={actions}
    >
      {fault && (
        <p class="hint">
          <Ticked text={fault.message} />
        </p>
      )}
      {!value && !fault && <Waiting>Loading the trades…</Waiting>}
      {value && total === 0 && <p class="hint">No trade was made on these bars.</p>}
      {total > 0 && (
        <div class="scrolls trades" aria-busy={loading}>
          <table class="table picks">
            <thead>
              <tr>
                {COLUMNS.map(([key, label, how, help]) => (
                  <th
                    key={key}
                    class={sideOf(how)}
                    aria-sort={
                      key === order.sort
                        ? order.descending
                          ? "descending"
                          : "ascending"
                        : undefined
                    }
                  >
                    <span class="label">
                      <button type="button" class="sort" onClick={() => sortBy(key)}>
                        {label}
                      </button>
                      {help && <Help about={label} text={help} />}
                    </span>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody onKeyDown={step}>
              {value?.trades.map((trade) => (
                <tr
                  aria-current={trade.number === chosen}
                  onClick={({ currentTarget }) => choose(trade, currentTarget)}
                >
                  {COLUMNS.map((column) => cell(trade, column))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Card>
  );
}
