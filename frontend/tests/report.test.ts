/** The built program's reports, opened in a real browser. */

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { format } from "../src/format";
import { coloured, HOST, launch, picture } from "./support/browser";

const STUDY = ["sma_cross", "--bars", "6000", "--random", "30"];

const folder = mkdtempSync(join(tmpdir(), "warpsweep-"));
let browser: Browser;
let faults: string[] = [];

beforeAll(async () => {
  browser = await launch();
});

afterEach(() => {
  const found = faults;
  faults = [];
  expect(found).toEqual([]);
});

afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Runs a command, and gives its JSON and its page. */
async function open(...words: string[]) {
  const all = [...words, "--json", "--report", "page.html"];
  const printed = execFileSync(HOST, all, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  const [page, url] = [await browser.newPage(), pathToFileURL(join(folder, "page.html")).href];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  await page.goto(url);
  await page.waitForSelector("footer");
  return { page, json: JSON.parse(printed) };
}

const section = (page: Page, title: string) => page.locator(`section:has(h2:text-is("${title}"))`);

test("a run's charts are drawn, and zoom together", async () => {
  const { page, json } = await open("run", "sma_cross", "--bars", "6000");
  for (const title of ["Equity", "Drawdown", "Price and trades"]) {
    expect(await coloured(section(page, title))).toBeGreaterThan(300);
  }
  expect(await section(page, "Trades").locator("tbody tr").count()).toBe(json.trades.length);
  const total = `${(json.metrics.total_return * 100).toFixed(2)}%`;
  expect(await page.locator(".months .total").textContent()).toBe(total);

  const prices = () => picture(section(page, "Price and trades"));
  const [before, equity] = [await prices(), section(page, "Equity").locator(".u-over")];
  const [sourcePosition, targetPosition] = [200, 400].map((x) => ({ x, y: 50 }));
  await equity.dragTo(equity, { sourcePosition, targetPosition, steps: 4 });
  await expect.poll(prices, { timeout: 30_000 }).not.toBe(before);
});

test("a sweep shows its verdict, and rings the best row in each heat map", async () => {
  const { page, json } = await open("sweep", ...STUDY);
  expect(await page.locator(".verdict h2").textContent()).toBe(json.verdict.headline);
  expect(await page.locator(".heat .marked").count()).toBe(3);
  const { params, metrics } = json.top[0];
  const [map, best] = [page.locator(".heat").first(), `fast ${params.fast}, slow ${params.slow}`];
  const score = format(metrics.sharpe, "ratio");
  expect(await map.locator(".readout").textContent()).toBe(`${best}: ${score}`);
  // The second of twenty columns, in the bottom row.
  const cells = map.locator(".cells");
  const { width = 0, height = 0 } = (await cells.boundingBox()) ?? {};
  await cells.hover({ position: { x: (1.5 * width) / 20, y: height - 2 } });
  expect(await map.locator(".readout").textContent()).toMatch(/^fast 10, slow 20: -?\d/);
});

test("a walk-forward shows its folds, and a permutation test its scores", async () => {
  const walk = await open("walkforward", ...STUDY, "--folds", "3");
  expect(await walk.page.locator(".folds .lane").count()).toBe(3);
  const { page, json } = await open("permute", ...STUDY, "--shuffles", "19");
  expect(await page.locator(".verdict").textContent()).toContain(json.p_value.toFixed(2));
  expect(await coloured(section(page, "Shuffled scores"))).toBeGreaterThan(300);
});

test("users' text stays text, even where there is nothing to chart", async () => {
  const name = "<img src=x onerror=alert(1)>.dsl";
  const source = `# </script><b id="in">\nparam p = 1 in [1, 2]\nbuy when close < p`;
  writeFileSync(join(folder, name), source);
  const { page } = await open("sweep", name, "--bars", "50");
  expect(await page.locator("h1").textContent()).toBe(name);
  expect(await section(page, "Strategy").locator("pre").textContent()).toBe(source);
  expect(await page.locator("img, #in").count()).toBe(0);
  expect(await section(page, "Top rows").textContent()).toContain("no row made a trade");
});
