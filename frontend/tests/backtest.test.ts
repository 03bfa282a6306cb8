/** A backtest: its sliders, charts and trades. */

import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { format } from "../src/format";
import type { Trade } from "../src/ide/api/types";
import { csv, walk } from "./support/bars";
import { coloured, picture, pixels } from "./support/browser";
import { CROSS, type Ide, open, soon, textOf } from "./support/ide";

const inView = (ide: Ide) => ide.card("Account").locator("header .note");
const barsInView = async (ide: Ide) =>
  Number(/([\d,]+) bars/.exec((await inView(ide).textContent()) ?? "")?.[1]?.replaceAll(",", ""));

async function boxOf(locator: Locator) {
  const box = await locator.boundingBox();
  if (!box) throw new Error("expected it to be on the page");
  return box;
}

test("a dragged slider has one quick run in flight, and its release gives the command line's figures", async () => {
  const ide = await open();
  const { page } = ide;
  const [canvas, before] = [
    await ide.panel("Equity").locator("canvas").elementHandle(),
    await picture(ide.panel("Equity")),
  ];
  const sent: { params: { slow: number }; verdict?: boolean }[] = [];
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/v1/jobs?*", async (route) => {
    sent.push(route.request().postDataJSON());
    await held;
    await route.continue();
  });

  const { x, y, width, height } = await boxOf(ide.field("slow"));
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  for (const share of [0.75, 0.25, 1]) await page.mouse.move(x + share * width, y + height / 2);
  await soon(() => ide.field("Value of slow").inputValue()).toBe("50");
  release();
  await ide.shows("Main metrics", ide.host("run", CROSS, "--set slow=50").metrics);
  await page.mouse.up();
  await ide.card("How far to trust it").locator("dl").waitFor();
  expect(sent.map(({ params, verdict }) => [params.slow, verdict])).toEqual([
    [40, false],
    [50, false],
    [50, undefined],
  ]);
  expect(await picture(ide.panel("Equity"))).not.toBe(before);
  expect(await canvas?.evaluate((element) => element.isConnected)).toBe(true);

  await ide.button("Write these values into the source").click();
  await soon(ide.source).toBe(CROSS.replace("slow = 30", "slow = 50"));
  await ide.settled();
  // A default that is typed takes over from its slider.
  await ide.set("Value of fast", 8);
  await ide.write(CROSS.replace("fast = 5", "fast = 4"));
  await ide.shows("Main metrics", ide.host("run", CROSS, "--set fast=4").metrics);
});

test("trades sort, turn pages, zoom the charts and export", async () => {
  const source = "buy when close > open\nsell when close < open\n";
  const ide = await open({ source });
  const trades: Trade[] = ide.host("run", source).trades;
  const [card, profit] = [ide.card("Trades"), (trade?: Trade) => format(trade?.pnl, "profit")];
  const first = card.locator("tbody tr").first();
  await textOf(card.locator(".pages")).toBe(`1 to 50 of ${trades.length}`);
  await ide.button("Next page").click();
  await textOf(first).toContain(profit(trades[50]));

  await ide.button("P&L").click();
  await ide.button("P&L").click();
  const [best, second] = trades.toSorted((a, b) => Number(b.pnl) - Number(a.pnl));
  await textOf(first).toContain(profit(best));
  const holds = async (trade?: Trade) => {
    const [from = "", to = ""] = (await inView(ide).textContent())?.split(/ to | · /) ?? [];
    const time = trade?.entry_time.replace("T", " ") ?? "";
    return from < time && time < to && (await barsInView(ide)) < 100;
  };
  await first.click();
  await soon(() => holds(best)).toBe(true);
  await ide.page.keyboard.press("ArrowDown");
  await soon(() => holds(second)).toBe(true);

  const rows = await ide.exported("Export all trades");
  expect(rows.map(({ pnl }) => Number(pnl))).toEqual(trades.map(({ pnl }) => pnl));
  expect(await coloured(ide.card("Profit and loss of the trades"))).toBeGreaterThan(300);
});

test("the charts share a cursor, and zoom and pan together by drag, wheel and key", async () => {
  const ide = await open();
  const { page } = ide;
  const others = () =>
    Promise.all(["Price", "rsi(close, 14)", "Drawdown"].map((name) => picture(ide.panel(name))));
  const [before, { x, y }] = [await others(), await boxOf(ide.panel("Equity").locator(".u-over"))];
  await page.mouse.move(x + 200, y + 20);
  await textOf(ide.panel("Price").locator(".u-legend")).toMatch(/^UTC2024-01-2\d.*open\d.*quick\d/);
  await page.mouse.down();
  await page.mouse.move(x + 400, y + 20, { steps: 4 });
  await page.mouse.up();
  await soon(() => barsInView(ide)).toBeLessThan(600);
  expect((await others()).filter((now, at) => now === before[at])).toEqual([]);

  await page.mouse.wheel(0, -600);
  await soon(() => barsInView(ide)).toBeLessThan(200);
  const from = async () => Date.parse((await inView(ide).textContent())?.slice(0, 16) ?? "");
  const start = await from();
  await page.keyboard.down("Shift");
  await page.mouse.down();
  await page.mouse.move(x + 100, y + 20, { steps: 2 });
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await soon(from).toBeGreaterThan(start);

  // A new result keeps the zoom.
  await ide.set("Value of fast", 8);
  await ide.shows("Main metrics", ide.host("run", CROSS, "--set fast=8").metrics);
  expect(await barsInView(ide)).toBeLessThan(200);
  await page.locator(".stack").press("0");
  await soon(() => barsInView(ide)).toBe(2000);
});

test("on a log scale, steady growth is a straight line, and the choice outlasts a reload", async () => {
  const bars = walk(1000).map(({ time }, bar) => ({ time, prices: Array(4).fill(1.005 ** bar) }));
  const ide = await open({ given: { "bars.csv": csv(bars) }, source: "buy when close > 0\n" });
  // How far down the plot the strategy's line is, half way along.
  const middle = async (title: string) =>
    (await pixels(ide.panel(title))).evaluate(({ data, width, height }) => {
      const x = Math.floor(width / 2) + 18;
      const column = Array.from({ length: height }, (_, y) => 4 * (y * width + x));
      return column.findIndex((at) => (data[at + 2] ?? 0) > (data[at] ?? 0) + 80) / height;
    });
  await soon(() => middle("Equity")).toBeGreaterThan(0.75);
  await ide.button("Log").click();
  await soon(() => middle("Equity, log scale")).toBeCloseTo(0.5, 1);
  await ide.page.reload();
  await soon(() => middle("Equity, log scale")).toBeCloseTo(0.5, 1);
});

test("a one-bar spike is drawn among many bars, and zooming finds its bar", async () => {
  const bars = walk(40_000);
  const spike = bars[23_457];
  spike?.prices.splice(1, 1, 900);
  const ide = await open({ given: { "bars.csv": csv(bars) }, source: "buy when close < 0\n" });
  // The columns with dark ink in the upper half of the plot, where only the spike can reach.
  const tall = async () =>
    (await pixels(ide.panel("Price"))).evaluate(({ data, width, height }) => {
      const start = 4 * width * Math.floor(height * 0.4);
      const row = data.subarray(start + 4 * 80, start + 4 * width);
      return [...row].flatMap((red, at) =>
        at % 4 === 0 && red < 130 && row[at + 3] === 255 ? [80 + at / 4] : [],
      );
    });
  await soon(async () => (await tall()).length).toBe(1);

  const { x, y } = await boxOf(ide.panel("Price").locator("canvas"));
  for (const most of [4000, 400, 40]) {
    await ide.page.mouse.move(x + ((await tall())[0] ?? 0), y + 60);
    await ide.page.mouse.wheel(0, -1200);
    await soon(() => barsInView(ide)).toBeLessThan(most);
  }
  await ide.page.mouse.move(x + ((await tall())[0] ?? 0) + 1, y + 70);
  await textOf(ide.panel("Price").locator(".u-legend")).toMatch(
    new RegExp(`^UTC${format((spike?.time ?? 0) / 1000, "time")}open[\\d.]+high900\\.000`),
  );
});

test("a backtest whose details the server has let go is run again for a zoom", async () => {
  const ide = await open();
  ide.provoked.push(404, 410);
  const posted = ide.page.waitForRequest(
    (request) => request.postData()?.includes('"fast":8') === true,
  );
  await ide.set("Value of fast", 8);
  const request = await posted;
  await ide.shows("Main metrics", ide.host("run", CROSS, "--set fast=8").metrics);
  await ide.settled();
  const id = (await (await request.response())?.json())?.id;
  const isGone = async () => {
    const [headers, body] = [{ "content-type": "application/json" }, request.postData()];
    await fetch(request.url(), { method: "POST", headers, body });
    return (await fetch(`${ide.server.url}api/v1/jobs/${id}/chart`)).status;
  };
  await soon(isGone).toBe(410);
  await ide.button("Zoom in").click();
  await soon(() => barsInView(ide)).toBeLessThan(1100);
});
