/** The IDE as a user has it. Each test has its own server, and fails on any word in the console. */

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Locator, Page, Response } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { format } from "../../src/format";
import type { Metrics } from "../../src/ide/api/types";
import { csv, walk } from "./bars";
import { HOST, launch } from "./browser";
import { describedBy } from "./openapi";
import { type Served, type Setup, serve } from "./server";

const PATIENCE_MS = 12_000;

export const CROSS = `param fast = 5 in [2, 12] step 2
param slow = 30 in [10, 50] step 10
param stop = 0.03 in [0.01, 0.03] step 0.01
require fast < slow
let quick = sma(close, fast)
enter_long when crossover(quick, sma(close, slow))
exit_long when crossunder(quick, sma(close, slow))
set stop_loss = stop
plot quick
plot rsi(close, 14)
`;

export const BARS = { "bars.csv": csv(walk(2000)) };

/** An expectation that is tried until it holds. */
export const soon = <T>(read: () => Promise<T> | T) => expect.poll(read, { timeout: PATIENCE_MS });
export const textOf = (locator: Locator) => soon(() => locator.textContent());

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export class Ide {
  /** The statuses that the test provokes, for which Chromium writes a line of its own. */
  readonly provoked: number[] = [];

  constructor(
    readonly page: Page,
    readonly server: Served,
  ) {}

  button = (name: string) => this.page.getByRole("button", { name, exact: true });
  card = (name: string | RegExp) => this.page.getByRole("region", { name, exact: true });
  field = (label: string) => this.page.getByLabel(label, { exact: true });
  panel = (name: string) => this.page.getByRole("figure", { name, exact: true });
  answer = (name: string) =>
    this.page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  go = (name: string) => this.page.getByRole("tab", { name }).click();
  drafts = () => this.page.locator(".drafts .name").allTextContents();
  source = async () => (await this.page.locator(".editor .cm-line").allTextContents()).join("\n");

  /** Replaces the editor's text. */
  async write(source: string): Promise<void> {
    await this.field("Strategy source").focus();
    await this.page.keyboard.press("ControlOrMeta+A");
    await this.page.keyboard.insertText(source);
    await soon(this.source).toBe(source);
  }

  async set(label: string, value: string | number): Promise<void> {
    const input = this.page.getByRole("textbox", { name: label, exact: true });
    await input.fill(String(value));
    await input.press("Enter");
  }

  /** Waits for a result that is complete and up to date. */
  async settled(): Promise<void> {
    await this.page.locator(".result[aria-busy=false]:not(.stale)").waitFor();
  }

  /** Runs the view in sight, and waits until it is in the history. */
  async keep(entry: number): Promise<void> {
    await this.page.keyboard.press("ControlOrMeta+Enter");
    await this.page.getByText(`Kept as entry ${entry}`).waitFor();
  }

  /** Waits for a card to show these metrics, as its first of each. */
  async shows(card: string, metrics: Metrics): Promise<void> {
    const hows = {
      total_return: "percent",
      sharpe: "ratio",
      max_drawdown: "percent",
      trades: "count",
    } as const;
    const names = Object.keys(hows) as (keyof typeof hows)[];
    expect(metrics.trades).toBeGreaterThan(0);
    const shown = (name: string) =>
      this.card(card).locator(`[data-metric=${name}]`).first().textContent();
    await soon(() => Promise.all(names.map(shown))).toEqual(
      names.map((name) => format(metrics[name], hows[name])),
    );
  }

  /** What the command line says of a source, on `bars.csv` unless the flags name other data. */
  host(command: string, source: string | null, flags = "") {
    const cwd = this.server.folder;
    if (source) writeFileSync(join(cwd, "own.dsl"), source);
    const data = /--data|--bars/.test(flags) ? "" : "--data bars.csv";
    const words =
      `${command} ${source ? "own.dsl" : ""} ${data} ${flags} --engine cpu --json`.split(/ +/);
    const env = { ...process.env, WARPSWEEP_HOME: join(cwd, "home") };
    return JSON.parse(execFileSync(HOST, words, { cwd, env, encoding: "utf8", stdio: "pipe" }));
  }

  /** The CSV that a button saves, as a record a line. */
  async exported(button: string): Promise<Record<string, string | undefined>[]> {
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.button(button).click(),
    ]);
    const lines = readFileSync(await download.path(), "utf8")
      .trim()
      .split(/\r?\n/);
    const [names = [], ...rows] = lines.map((line) => line.split(","));
    return rows.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
  }

  async anotherTab(): Promise<Ide> {
    const page = await this.page.context().newPage();
    await page.goto(this.server.url);
    return new Ide(page, this.server);
  }
}

/** Opens the IDE on `BARS` with `CROSS` in the editor, unless told otherwise. */
export async function open({
  source = CROSS,
  ...setup
}: Setup & { source?: string | null } = {}): Promise<Ide> {
  const server = await serve({ given: BARS, ...setup });
  // These run last first, so the server outlives its page.
  onTestFinished(server.stop);
  browser ??= launch();
  const context = await (await browser).newContext({ viewport: { width: 1366, height: 768 } });
  context.setDefaultTimeout(PATIENCE_MS);
  const [faults, check] = [[] as string[], await describedBy(server.url)];
  let checked = 0;
  const validate = async (response: Response) => {
    const [request, path] = [
      response.request(),
      new URL(response.url()).pathname.split("/api/v1")[1],
    ];
    // A request that the page gave up has no body to read.
    const answer = path && (await response.json().catch(() => undefined));
    if (!path || answer === undefined) return;
    const sent =
      request.headers()["content-type"] === "application/json" ? request.postDataJSON() : null;
    faults.push(
      ...check({
        method: request.method().toLowerCase(),
        path,
        sent,
        status: response.status(),
        answer,
      }),
    );
    checked++;
  };
  const ide = new Ide(await context.newPage(), server);
  context.on("response", validate);
  context.on("weberror", (error) => faults.push(error.error().stack ?? error.error().message));
  context.on(
    "request",
    (request) => request.url().startsWith(server.url) || faults.push(request.url()),
  );
  context.on("console", (message) => {
    const status = /^Failed to load resource: .* status of (\d+)/.exec(message.text())?.[1];
    if (!ide.provoked.includes(Number(status))) faults.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
    expect(checked).toBeGreaterThan(0);
  });
  await ide.page.goto(server.url);
  if (source !== null) await ide.write(source);
  await ide.settled();
  return ide;
}
