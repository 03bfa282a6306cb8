/** Evolution, and Claude through a stand-in on loopback. */

import { expect, test } from "vitest";
import { format } from "../src/format";
import { coloured } from "./support/browser";
import { CROSS, type Ide, open, soon, textOf } from "./support/ide";
import { claude } from "./support/mocks";

const DIPS = "enter_long when cci(20) < -100\nexit_long when cci(20) > 0\n";

async function sizeSearch(ide: Ide, generations: number): Promise<void> {
  await ide.page.getByText("More options").click();
  const sizes = { Population: 12, Generations: generations, "Rows each": 4, "Least trades": 5 };
  for (const [label, value] of Object.entries(sizes)) await ide.set(label, value);
}

async function withClaude() {
  const mock = await claude();
  const ide = await open({ env: { ANTHROPIC_BASE_URL: mock.url, ANTHROPIC_API_KEY: "test-key" } });
  await ide.go("Claude");
  return { ide, mock };
}

test("a search finds the command line's winner, and a click loads a strategy", async () => {
  const ide = await open();
  await ide.go("Evolution");
  await sizeSearch(ide, 3);
  await ide.keep(1);
  const found = ide.host(
    "evolve",
    null,
    "--population 12 --generations 3 --rows-each 4 --min-trades 5",
  );
  await textOf(ide.card("Winner").locator("pre")).toBe(found.best.source);
  await textOf(ide.card("Holdout").locator("[data-metric=total_return]").nth(1)).toBe(
    format(found.holdout.metrics.total_return, "percent"),
  );
  await soon(() => coloured(ide.card("Fitness by generation"))).toBeGreaterThan(300);
  await ide.card("On the holdout").waitFor();

  await ide.button("Load the strategy ranked 1").click();
  await soon(ide.source).toBe(found.best.source);
  expect(await ide.drafts()).toEqual(["example", "evolved-1"]);
  await ide.settled();
});

test("a search is drawn as it goes, through a reload, and a stop tests its best so far", async () => {
  const ide = await open();
  await ide.go("Evolution");
  await sizeSearch(ide, 1000);
  await ide.button("Start").click();
  const note = ide.card("Fitness by generation").locator(".note");
  const generations = async () => Number.parseInt((await note.textContent()) ?? "", 10);
  await soon(generations).toBeGreaterThan(0);
  const before = await generations();
  await ide.page.reload();
  await soon(generations).toBeGreaterThan(before);
  expect(await ide.card("Holdout").count()).toBe(0);
  await ide.button("Stop").click();
  await ide.card("Holdout").waitFor();
  expect(await generations()).toBeLessThan(1000);
});

test("without a key, it says how to give one", async () => {
  const ide = await open();
  await ide.go("Claude");
  await textOf(ide.page.getByRole("tabpanel")).toContain("ANTHROPIC_API_KEY");
  expect(await ide.button("Ask").count()).toBe(0);
});

test("an idea becomes a draft, and a refusal is told", async () => {
  const { ide, mock } = await withClaude();
  mock.reply = 401;
  await ide.field("Your words for Claude").fill("buy sharp dips");
  await ide.button("Ask").click();
  await textOf(ide.page.getByRole("alert")).toContain("the API key was not accepted");

  mock.reply = `# <img src=x>\n${DIPS}`;
  await ide.button("Ask").click();
  await textOf(ide.card("Claude's strategy").locator("pre")).toBe(mock.reply);
  expect(mock.heard.at(-1)).toContain("buy sharp dips");
  await ide.button("Open as a draft").click();
  await ide.shows("Main metrics", ide.host("run", DIPS).metrics);
  expect(await ide.drafts()).toEqual(["example", "idea"]);
});

test("a refinement is a difference to reject or accept, and never overwrites later typing", async () => {
  const { ide, mock } = await withClaude();
  mock.reply = CROSS.replace("= stop", "= 2 * stop");
  await ide.button("Refine example").click();
  await ide.field("Your words for Claude").fill("a wider stop");
  await ide.button("Ask").click();
  await textOf(ide.page.locator(".cm-deletedChunk")).toBe("set stop_loss = stop");
  await textOf(ide.page.locator(".cm-changedLine")).toBe("set stop_loss = 2 * stop");
  await ide.shows("Before and after", ide.host("run", CROSS, "--to 1600").metrics);
  await ide.button("Reject").click();
  expect(await ide.source()).toBe(CROSS);

  await ide.button("Ask").click();
  await ide.button("Accept").click();
  await soon(ide.source).toBe(mock.reply);

  await ide.button("Ask").click();
  await ide.button("Accept").waitFor();
  await ide.write(DIPS);
  await ide.button("Accept as a new draft").click();
  await ide.button("example").click();
  await soon(ide.source).toBe(DIPS);
  expect(await ide.drafts()).toEqual(["example", "example-refined"]);
});

test("Claude guides a search", async () => {
  const { ide, mock } = await withClaude();
  mock.reply = DIPS;
  await ide.button("Guide an evolution").click();
  await sizeSearch(ide, 3);
  await ide.set("Ask every", 1);
  await ide.set("Most calls", 1);
  await ide.keep(1);
  await textOf(ide.card("Fitness by generation")).toContain(
    "1 call to Claude, 100 tokens in and 20 out",
  );
  expect(mock.heard).toHaveLength(1);
});
