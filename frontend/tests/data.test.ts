/** Choosing, uploading and fetching bars, and the terms of trading on them. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { csv, walk } from "./support/bars";
import { CROSS, type Ide, open, soon, textOf } from "./support/ide";
import { archive } from "./support/mocks";

const understood = (ide: Ide) => ide.card("How it was understood");

const upload = (ide: Ide, name: string, text: string) =>
  ide
    .field("A file of bars")
    .setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });

test("dates, resampling, cash and costs give the command line's figures", async () => {
  const ide = await open();
  await ide.go("Data");
  await textOf(understood(ide)).toContain("2,000 of 1h");
  await ide.field("Resample to").selectOption("2h");
  await ide.set("Fee, %", "0,2");
  await textOf(ide.card("Dates and costs").getByRole("alert")).toContain("found “0,2”");
  const terms = {
    From: "2024-01-10",
    To: "2024-03",
    Cash: "5,000",
    "Fee, %": 0.2,
    "Slippage, %": 0.07,
  };
  for (const [label, value] of Object.entries(terms)) await ide.set(label, value);
  await ide.go("Backtest");
  const flags =
    "--resample 2h --from 2024-01-10 --to 2024-03 --cash 5000 --fee 0.002 --slippage 0.0007";
  const { metrics } = ide.host("run", CROSS, flags);
  await ide.shows("Main metrics", metrics);
  const equity = await ide
    .card("All metrics")
    .locator("[data-metric=final_equity]")
    .first()
    .textContent();
  expect(Number(equity?.replaceAll(",", ""))).toBeCloseTo(metrics.final_equity, 1);

  ide.provoked.push(400);
  await ide.go("Data");
  await ide.set("From", "soon");
  await ide.go("Backtest");
  await textOf(ide.page.getByRole("alert")).toContain("soon");
  await ide.page.locator(".result.stale").waitFor();
});

test("an ambiguous file is answered where it is shown, and the answer stays with that file", async () => {
  const ide = await open();
  await ide.go("Data");
  const lines = ["01/02/2024", "02/02/2024", "03/02/2024"].map((date) => `${date},1,2,1,2,7\n`);
  await upload(ide, "days & more.csv", `date,open,high,low,close,<img src=x>\n${lines.join("")}`);
  await textOf(understood(ide).getByRole("alert")).toMatch(/line 2.*01\/02\/2024/);
  await ide.button("Month first").click();
  await textOf(understood(ide).locator("tbody")).toMatch(/First2024-01-02.*Last2024-03-02/);
  await textOf(understood(ide)).toMatch(/Other columns.*img/);
  expect(await ide.page.locator("img[src=x]").count()).toBe(0);

  await ide.page.getByRole("radio", { name: /^bars.csv/ }).check();
  await textOf(understood(ide)).toContain("2,000 of 1h");
  expect(await ide.field("Date format").inputValue()).toBe("");
  await ide.page.getByRole("radio", { name: /^days/ }).check();
  await textOf(understood(ide).locator("tbody")).toContain("Last2024-03-02");
});

test("an upload never replaces another, and can be deleted", async () => {
  const ide = await open();
  await ide.go("Data");
  await upload(ide, "own.csv", csv(walk(300)));
  await textOf(understood(ide)).toContain("300 of 1h");
  await upload(ide, "own.csv", csv(walk(400)));
  await ide.answer("Upload");
  await textOf(understood(ide)).toMatch(/own-2\.csv.*400 of 1h/);

  await ide.button("Delete own-2.csv").click();
  await ide.answer("Delete");
  await soon(() => ide.card("Data sets").locator("b").allTextContents()).toEqual([
    "Synthetic",
    "bars.csv",
    "own.csv",
  ]);
  await ide.page.getByRole("radio", { name: /^own.csv/ }).check();
  await textOf(understood(ide)).toContain("300 of 1h");
});

test("bars are fetched from the archive, and chosen", async () => {
  const ide = await open({ env: { WARPSWEEP_BINANCE_URL: await archive() } });
  await ide.go("Data");
  for (const [label, value] of Object.entries({
    Symbol: "nosuch",
    "First month": "2024-01",
    "Up to": "2024-02",
  })) {
    await ide.set(label, value);
  }
  await ide.button("Fetch").click();
  await textOf(ide.card("From Binance").getByRole("alert")).toContain("NOSUCH");

  await ide.set("Symbol", "btcusdt");
  await ide.button("Fetch").click();
  await textOf(understood(ide)).toMatch(/BTCUSDT:1h.*744 of 1h/);
  await ide.go("Backtest");
  await ide.shows("Main metrics", ide.host("run", CROSS, "--data BTCUSDT:1h").metrics);
});

test("a file that changes on disk is described afresh after the next backtest", async () => {
  const ide = await open();
  writeFileSync(join(ide.server.folder, "bars.csv"), csv(walk(1900, 2)));
  await ide.set("Value of fast", 8);
  await ide.shows("Main metrics", ide.host("run", CROSS, "--set fast=8").metrics);
  await ide.go("Data");
  await textOf(understood(ide)).toContain("1,900 of 1h");
});

test("a result shows its costs, and a market's usual ones can be chosen", async () => {
  const ide = await open();
  await textOf(ide.page.locator(".timing")).toContain("slippage of 5 bp a side (the defaults)");
  await ide.go("Data");
  await ide.page.getByLabel("Usual costs of", { exact: true }).selectOption("stocks");
  await ide.go("Backtest");
  await textOf(ide.page.locator(".timing")).toContain("a fee of 1 bp and slippage of 2 bp");
});

test("times are shown on the file's own clock, and a session is offered where it is needed", async () => {
  const ide = await open();
  await ide.go("Data");
  const hours = Array.from({ length: 20 * 24 }, (_, hour) => new Date(Date.UTC(2024, 5, 2, hour)));
  const isOpen = (time: Date) => {
    const [day, hour] = [time.getUTCDay(), time.getUTCHours()];
    return hour !== 17 && (day === 0 ? hour > 17 : day < 5 || (day === 5 && hour < 17));
  };
  const line = (time: Date, at: number) => `${time.toISOString().slice(0, 16)}-04:00,${100 + at}\n`;
  await upload(ide, "future.csv", `time,close\n${hours.filter(isOpen).map(line).join("")}`);
  await textOf(understood(ide)).toMatch(/Time, -04:00.*First2024-06-02 18:00/);
  await ide.field("Resample to").selectOption({ label: "1d" });
  await ide.button("Session: 18:00-17:00").click();
  await textOf(understood(ide).locator("tbody")).toMatch(/First2024-06-03.*Last2024-06-21/);
});
