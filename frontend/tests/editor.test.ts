/** Writing, saving and keeping strategies. */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EXAMPLE } from "../src/ide/state/example";
import { coloured } from "./support/browser";
import { CROSS, type Ide, open, soon, textOf } from "./support/ide";

const fileOf = (ide: Ide, name: string) =>
  join(ide.server.folder, "home", "strategies", `${name}.dsl`);
const saved = (ide: Ide, name: string) => soon(() => readFileSync(fileOf(ide, name), "utf8"));

async function saveAs(ide: Ide, name: string): Promise<void> {
  await ide.button("Save as").click();
  await ide.set("Name", name);
}

test("it opens on a working example, with the engine and the time taken", async () => {
  const ide = await open({ given: {}, source: null });
  expect(await ide.source()).toBe(EXAMPLE);
  await ide.shows("Main metrics", ide.host("run", EXAMPLE, "--bars 260000 --resample 1h").metrics);
  for (const name of ["Price", "Equity", "Drawdown"])
    await soon(() => coloured(ide.panel(name))).toBeGreaterThan(300);
  await textOf(ide.page.locator(".timing")).toMatch(/^4,334 bars in [\d.]+ m?s on the CPU$/);
});

test("an error is underlined where it is, makes the result stale, and offers its fix", async () => {
  const ide = await open();
  // The emoji takes two code units, and four bytes.
  await ide.write("# 📈 é\nenter_long when close > smaa(close, 5)\nexit_long when close < open");
  const underlined = ide.page.locator(".cm-lintRange-error");
  await textOf(underlined).toBe("smaa");
  await textOf(ide.card("Problems")).toMatch(/unknown function smaa.*line 2/);
  await ide.page.getByText("Out of date").waitFor();
  await ide.page.locator(".result.stale").waitFor();

  await underlined.hover();
  await ide.page.getByRole("button", { name: "Use sma" }).click();
  await ide.settled();
  await ide.shows("Main metrics", ide.host("run", await ide.source()).metrics);
});

test("names are highlighted, completed and explained, and the source is formatted", async () => {
  const ide = await open({ source: "buy   when close>ema( close,9 )\n" });
  const { page } = ide;
  expect(await page.locator(".editor .code-keyword").allTextContents()).toEqual(["buy", "when"]);
  await page.locator(".editor .code-function").hover();
  await textOf(page.locator(".help-card")).toMatch(/^ema\(x, n\).*The exponential average/);

  await page.keyboard.type("plot stdd");
  await textOf(page.locator(".cm-completionInfo")).toContain("population standard deviation");
  await page.getByRole("option", { name: /^stddev/ }).click();
  await page.keyboard.insertText("high");
  await page.keyboard.press("Tab");
  await page.keyboard.insertText("7");
  await page.keyboard.press("Alt+Shift+F");
  await soon(ide.source).toBe("buy when close > ema(close, 9)\nplot stddev(high, 7)\n");
  await ide.panel("stddev(high, 7)").waitFor();
});

test("a function of the source is highlighted and completed", async () => {
  const source = "def spread(a, b) = a - b\nvar top = 0\ntop := max(top, high)\n";
  const ide = await open({ source });
  const { page } = ide;
  expect(await page.locator(".editor .code-declared").allTextContents()).toEqual(["spread", "top"]);
  await page.locator(".editor .code-function").hover();
  await page.keyboard.type("plot spre");
  await textOf(page.locator(".cm-completionInfo")).toContain("def spread(a, b) = a - b");
  await page.getByRole("option", { name: /^spread/ }).click();
  await page.keyboard.insertText("top");
  await page.keyboard.press("Tab");
  await page.keyboard.insertText("low");
  await soon(ide.source).toBe(`${source}plot spread(top, low)`);
});

test("a strategy is saved, renamed, opened again and deleted", async () => {
  const ide = await open();
  await ide.page.keyboard.press("ControlOrMeta+S");
  await ide.set("Name", "mine");
  await saved(ide, "mine").toBe(CROSS);
  await soon(ide.drafts).toEqual(["mine"]);
  await ide.write(`${CROSS}# more\n`);
  await ide.button("Save").click();
  await saved(ide, "mine").toBe(`${CROSS}# more\n`);

  await ide.button("Rename").click();
  await ide.set("Name", "ours");
  await soon(ide.drafts).toEqual(["ours"]);
  expect(existsSync(fileOf(ide, "mine"))).toBe(false);

  await ide.button("Open").click();
  await ide
    .card("Samples")
    .getByRole("button", { name: /^breakout/ })
    .click();
  await soon(ide.source).toContain("param entry = 120");
  await ide.button("Close ours").click();
  await ide.page.keyboard.press("ControlOrMeta+O");
  await ide.card("Your strategies").getByRole("button", { name: /^ours/ }).click();
  await soon(ide.source).toBe(`${CROSS}# more\n`);

  await ide.button("Delete the file").click();
  await ide.answer("Delete");
  await soon(() => existsSync(fileOf(ide, "ours"))).toBe(false);
  // Its text is now only a draft, so closing it asks first.
  await ide.page.getByText("Deleted ours.dsl").waitFor();
  await ide.button("Close ours").click();
  await ide.answer("Cancel");
  expect(await ide.source()).toBe(`${CROSS}# more\n`);
});

test("no file is replaced without a question", async () => {
  const ide = await open();
  ide.provoked.push(400, 409);
  await saveAs(ide, "a/b");
  await textOf(ide.page.getByRole("dialog").getByRole("alert")).toContain("a/b");
  await ide.set("Name", "mine");
  await soon(ide.drafts).toEqual(["mine"]);

  const theirs = "buy when close > open\n";
  writeFileSync(fileOf(ide, "mine"), theirs);
  await ide.button("Save").click();
  await ide.page
    .getByRole("dialog", { name: "mine.dsl has changed since you opened it" })
    .waitFor();
  await textOf(ide.page.locator("dialog .cm-deletedChunk")).toContain("buy when close > open");
  await ide.answer("Open the file beside mine");
  await soon(ide.drafts).toEqual(["mine-mine", "mine"]);
  expect(await ide.source()).toBe(theirs);

  await ide.button("mine-mine").click();
  await saveAs(ide, "mine");
  await ide.page.getByRole("dialog", { name: "mine.dsl exists already" }).waitFor();
  await saved(ide, "mine").toBe(theirs);
  await ide.answer("Replace the file");
  await saved(ide, "mine").toBe(CROSS);
});

test("drafts survive a reload, a second tab, and rubbish in the storage", async () => {
  const ide = await open();
  await ide.set("Value of fast", 8);
  const other = await ide.anotherTab();
  await soon(other.source).toBe(CROSS);
  await other.button("New strategy").click();
  await other.write("buy when (");
  await soon(ide.drafts).toEqual(["example", "untitled"]);
  await ide.write(`${CROSS}# later`);
  await other.button("example").click();
  await soon(other.source).toBe(`${CROSS}# later`);
  await other.page.close();

  await ide.page.evaluate(() => {
    for (const area of [localStorage, sessionStorage]) {
      for (const key of ["draft.bad", "settings", "view"])
        area.setItem(`warpsweep.1.${key}`, '{"fee":"x"}');
      area.setItem("warpsweep.1.sweep", "{");
    }
  });
  await ide.page.reload();
  await soon(ide.source).toBe(`${CROSS}# later`);
  await ide.shows("Main metrics", ide.host("run", CROSS, "--set fast=8").metrics);
  await ide.button("untitled").click();
  await soon(ide.source).toBe("buy when (");
});

test("markup in names and sources stays text", async () => {
  const name = "<img src=x onerror=alert(1)>";
  const source = `# </script><b id="in">\nbuy when close > open\nsell when close < open\ntimezone "<img src=x>"`;
  const ide = await open();
  await ide.write(source);
  await textOf(ide.card("Problems")).toContain("<img src=x>");
  await ide.write(source.replace(/timezone.*/, ""));
  await ide.button("Rename").click();
  await ide.set("Name", name);
  await soon(ide.drafts).toEqual([name]);
  await ide.keep(1);
  await ide.go("History");
  await textOf(ide.card("History").locator("tbody b")).toBe(name);
  expect(await ide.page.locator("img[src=x], #in").count()).toBe(0);
});

test("the keyboard reaches the views, the help and the shortcuts, and the theme is kept", async () => {
  const ide = await open();
  const { page } = ide;
  await ide
    .card("Main metrics")
    .getByRole("button", { name: /About Sharpe/ })
    .focus();
  const { metrics } = await (await fetch(`${ide.server.url}api/v1/language`)).json();
  const { help } = metrics.find(({ name }: { name: string }) => name === "sharpe");
  await textOf(page.getByRole("tooltip")).toBe(help.replaceAll("`", ""));
  expect(
    await ide
      .card("All metrics")
      .getByRole("button", { name: /^About/ })
      .count(),
  ).toBe(metrics.length);

  await page.keyboard.press("?");
  await textOf(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContain(
    "Format the source",
  );
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.keyboard.press(process.platform === "darwin" ? "Control+8" : "Alt+8");
  await page.getByText("Nothing is kept yet").waitFor();

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(244, 245, 247)");
  await ide.button("Theme: system. Change to light").click();
  await ide.button("Theme: light. Change to dark").click();
  await page.reload();
  await soon(background).toBe("rgb(15, 18, 24)");
});
