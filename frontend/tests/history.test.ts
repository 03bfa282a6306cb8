/** Reopening and comparing what was kept. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { format } from "../src/format";
import { csv, walk } from "./support/bars";
import { coloured } from "./support/browser";
import { CROSS, type Ide, open, soon, textOf } from "./support/ide";

const OTHER = CROSS.replace("let quick = sma", "let quick = ema");

async function reopen(ide: Ide, entry: number): Promise<void> {
  await ide.go("History");
  const row = ide.page.getByRole("row").filter({ has: ide.field(`Compare entry ${entry}`) });
  await row.getByRole("button", { name: "Reopen" }).click();
  await ide.page.getByText(`Entry ${entry} of the history`).waitFor();
}

async function setFee(ide: Ide, percent: number): Promise<void> {
  await ide.go("Data");
  await ide.set("Fee, %", percent);
  await ide.go("Backtest");
}

test("an entry comes back with its source, params and costs, and the draft is not lost", async () => {
  const ide = await open();
  await ide.set("Value of fast", 8);
  await setFee(ide, 0.2);
  await ide.keep(1);
  await ide.write(OTHER);
  await setFee(ide, 0.3);

  await reopen(ide, 1);
  const { metrics } = ide.host("run", CROSS, "--set fast=8 --fee 0.002");
  await ide.shows("Main metrics", metrics);
  await ide.settled();
  expect([await ide.source(), await ide.field("Value of fast").inputValue()]).toEqual([CROSS, "8"]);
  await textOf(ide.card("Trades").locator(".pages")).toContain(`of ${metrics.trades}`);
  await textOf(ide.page.locator(".kept")).not.toContain("has changed");

  await ide.button("Back to my work").click();
  await soon(ide.source).toBe(OTHER);
  await ide.shows("Main metrics", ide.host("run", OTHER, "--set fast=8 --fee 0.003").metrics);
});

test("an entry whose data has changed says so, and keeps its own figures", async () => {
  const ide = await open();
  await ide.keep(1);
  const { metrics } = ide.host("run", CROSS);
  writeFileSync(join(ide.server.folder, "bars.csv"), csv(walk(1900, 2)));
  await reopen(ide, 1);
  await textOf(ide.page.locator(".kept")).toContain("The data has changed since");
  await ide.shows("Main metrics", metrics);
  await soon(() => coloured(ide.panel("Equity"))).toBeGreaterThan(300);
  await textOf(ide.card("Trades")).toContain("no longer gives the same result");
  await ide.button("Run again").click();
  await ide.shows("Main metrics", ide.host("run", CROSS).metrics);
});

test("a sweep and a walk-forward come back with their options", async () => {
  const ide = await open();
  await ide.go("Sweep");
  await ide.field("Up").selectOption("stop");
  await ide.field("Metric").selectOption("Total return");
  await ide.keep(1);
  await ide.field("Up").selectOption("slow");
  await ide.field("Metric").selectOption("Win rate");
  await ide.go("Walk-forward");
  await ide.set("Folds", 2);
  await ide.keep(2);
  await ide.set("Folds", 4);

  await reopen(ide, 1);
  await ide.settled();
  await textOf(ide.field("Up").locator(":checked")).toBe("stop");
  await ide.shows(
    "Top rows",
    ide.host("sweep", CROSS, "--set slow=30 --by total_return").top[0].metrics,
  );
  await reopen(ide, 2);
  await ide.settled();
  expect(await ide.field("Folds").and(ide.page.locator("input")).inputValue()).toBe("2");
  await ide.shows("Main metrics", ide.host("walkforward", CROSS, "--folds 2").out_of_sample);
});

test("two entries are compared, and one is deleted", async () => {
  const ide = await open();
  await ide.keep(1);
  await ide.write(OTHER);
  await ide.set("Value of slow", 40);
  await setFee(ide, 0.2);
  await ide.keep(2);

  await ide.go("History");
  for (const entry of [1, 2]) await ide.field(`Compare entry ${entry}`).check();
  await ide.button("Compare").click();
  const runs = [ide.host("run", CROSS), ide.host("run", OTHER, "--set slow=40 --fee 0.002")];
  await soon(() =>
    ide.card("Metrics").locator("[data-metric=total_return]").allTextContents(),
  ).toEqual(runs.map(({ metrics }) => format(metrics.total_return, "percent")));
  const cells = await ide.card("Settings that differ").locator("tbody tr > *").allTextContents();
  expect(cells).toEqual(["Param slow", "30", "40", "Fee", "not set", "0.002"]);
  await textOf(ide.page.locator(".cm-changedLine")).toBe("let quick = ema(close, fast)");
  await soon(() => coloured(ide.card("Returns over time"))).toBeGreaterThan(300);

  await ide.button("Back to the history").click();
  await ide.button("Delete entry 1").click();
  await ide.answer("Delete");
  await soon(() => ide.page.locator(".ticked").allTextContents()).toEqual(["2"]);
});
