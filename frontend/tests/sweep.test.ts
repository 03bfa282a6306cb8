/** Heat maps, walk-forwards and permutation tests. */

import { expect, test } from "vitest";
import { format } from "../src/format";
import { coloured, picture } from "./support/browser";
import { CROSS, type Ide, open, soon, textOf } from "./support/ide";

const mapOf = (ide: Ide) => ide.card(/ backtests$/);

/** Points at the middle of a cell of the six by five, and gives what the tooltip says. */
async function point(ide: Ide, column: number, row: number) {
  const cells = ide.page.locator(".cells");
  const { width = 0, height = 0 } = (await cells.boundingBox()) ?? {};
  await cells.hover({
    position: { x: ((column + 0.5) * width) / 6, y: height - ((row + 0.5) * height) / 5 },
  });
  return ide.page.locator(".tip").textContent();
}

async function click(ide: Ide): Promise<void> {
  await ide.page.mouse.down();
  await ide.page.mouse.up();
}

test("a heat map has the command line's rows, and a click or Enter on a cell runs it", async () => {
  const ide = await open();
  await ide.go("Sweep");
  const swept = ide.host("sweep", CROSS, "--set stop=0.03");
  await textOf(ide.card("Verdict").locator("h2")).toBe(swept.verdict.headline);
  await ide.shows("Top rows", swept.top[0].metrics);
  expect(await ide.card("Top rows").locator("tbody tr").count()).toBe(5);
  await textOf(ide.page.locator(".ramp")).toContain(format(swept.top[0].metrics.sharpe, "ratio"));

  const { metrics } = ide.host("run", CROSS, "--set fast=8 --set slow=40");
  expect(await point(ide, 3, 3)).toBe(
    `Sharpe ratio ${format(metrics.sharpe, "ratio")}\nfast 8, slow 40`,
  );
  await click(ide);
  await ide.shows("Chosen row", metrics);
  expect(await point(ide, 5, 0)).toBe("Sharpe ratio –\nfast 12, slow 10");

  await point(ide, 3, 3);
  for (const key of ["ArrowLeft", "ArrowDown", "Enter"]) await ide.page.keyboard.press(key);
  const moved = ide.host("run", CROSS, "--set fast=6 --set slow=30").metrics;
  await ide.shows("Chosen row", moved);

  const rows = await ide.exported("Export all rows");
  expect(rows).toHaveLength(28);
  expect(Number(rows.find(({ fast, slow }) => fast === "8" && slow === "40")?.sharpe)).toBe(
    metrics.sharpe,
  );
  await ide.button("Open its backtest").click();
  await ide.shows("Main metrics", moved);
});

test("with the other params swept too, a cell runs its best row", async () => {
  const ide = await open();
  // Outside its range, so that no best row has it by chance.
  await ide.set("Value of stop", 0.05);
  await ide.go("Sweep");
  await ide.field("Other params").selectOption("Swept too");
  await ide.field("Metric").selectOption("Max drawdown");
  await ide.card("Max drawdown of 84 backtests").waitFor();
  await ide.settled();
  const [best] = ide.host("sweep", CROSS, "--set fast=4 --set slow=20 --by max_drawdown").top;
  expect(await point(ide, 1, 1)).toContain(format(best.metrics.max_drawdown, "percent"));
  await click(ide);
  await ide.shows("Chosen row", best.metrics);
  expect(await ide.field("Value of stop").inputValue()).toBe(String(best.params.stop));
});

test("a map follows the typing unless it is told not to, and one param gives a line", async () => {
  const ide = await open();
  await ide.go("Sweep");
  await ide.field("Follow edits").selectOption("Always");
  await ide.settled();
  const [before, other] = [await picture(mapOf(ide)), CROSS.replaceAll("sma", "ema")];
  await ide.write(other);
  await ide.shows("Top rows", ide.host("sweep", other, "--set stop=0.03").top[0].metrics);
  expect(await picture(mapOf(ide))).not.toBe(before);

  await ide.field("Follow edits").selectOption("Never");
  await ide.field("Up").selectOption("None: a line");
  await ide.page.getByText("Out of date").waitFor();
  await ide.keep(1);
  await soon(() => coloured(ide.card("Sharpe ratio of 6 backtests"))).toBeGreaterThan(300);
  await mapOf(ide)
    .locator(".u-over")
    .click({ position: { x: 3, y: 50 } });
  await ide.shows("Chosen row", ide.host("run", other, "--set fast=2").metrics);
});

test("ranges with no step make a map of 100 by 100, or of 256 by 256 if asked", async () => {
  const source =
    "param a = 1 in [0.9, 1]\nparam b = 1 in [1, 1.1]\nbuy when close < a * 100\nsell when close > b * 100\n";
  const ide = await open({ source });
  await ide.go("Data");
  await ide.field("Resample to").selectOption("1d");
  await ide.go("Sweep");
  await ide.card("Sharpe ratio of 10,000 backtests").waitFor();
  await ide.page.getByText("More options").click();
  await ide.field("Values a range").fill("256");
  await ide.keep(1);
  const size = await mapOf(ide)
    .locator("canvas")
    .evaluate(({ width, height }: HTMLCanvasElement) => [width, height]);
  expect(size).toEqual([256, 256]);
});

test("a walk-forward has the command line's folds and account", async () => {
  const ide = await open();
  await ide.go("Walk-forward");
  await ide.set("Folds", 3);
  await ide.page.getByRole("checkbox", { name: "stop" }).uncheck();
  await ide.keep(1);
  const walked = ide.host("walkforward", CROSS, "--folds 3 --set stop=0.03");
  await ide.shows("Main metrics", walked.out_of_sample);
  expect(await ide.page.locator(".folds .lane").count()).toBe(3);
  const { fast, slow } = walked.folds[2].params;
  await textOf(ide.card("Folds").locator("tbody tr").last()).toContain(
    `fast ${fast}, slow ${slow}`,
  );
  await soon(() => coloured(ide.panel("Equity"))).toBeGreaterThan(300);
  expect(await ide.exported("Export all trades")).toHaveLength(walked.out_of_sample.trades);
});

test("a permutation test has the command line's p-value", async () => {
  const ide = await open();
  await ide.go("Permutation");
  await ide.set("Shuffles", 19);
  await ide.set("Random rows", 10);
  await ide.keep(1);
  const { p_value } = ide.host("permute", CROSS, "--shuffles 19 --random 10");
  await textOf(ide.page.locator(".lead")).toMatch(
    new RegExp(`^p = ${format(p_value, "ratio")} \\d+ of 19 shuffles`),
  );
  await soon(() => coloured(ide.card(/of each shuffle$/))).toBeGreaterThan(300);
});

test("a long job leaves the editor free, survives a reload, and stops when asked", async () => {
  const ide = await open();
  await ide.go("Permutation");
  await ide.set("Shuffles", 100_000);
  await ide.set("Random rows", 10);
  await ide.button("Run").click();
  const listed = ide.page.getByRole("list", { name: "Jobs" });
  await soon(() => listed.locator("progress").getAttribute("value").then(Number)).toBeGreaterThan(
    0,
  );

  await ide.go("Backtest");
  await ide.set("Value of fast", 8);
  await ide.shows("Main metrics", ide.host("run", CROSS, "--set fast=8").metrics);
  await ide.page.reload();
  await listed.getByRole("button", { name: "Permutation test", exact: true }).click();
  await ide.button("Stop").click();
  await ide.page.getByText("It was stopped early").waitFor();
  await textOf(ide.page.locator(".lead")).toMatch(/ of (\d{1,2},)?\d{1,3} shuffles? /);
  await soon(() => listed.locator("li").count()).toBe(0);
});
