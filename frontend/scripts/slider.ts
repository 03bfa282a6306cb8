/** Times a slider's move until the charts are redrawn, on a million bars. `npm run bench`. */

import { launch } from "../tests/support/browser";
import { serve } from "../tests/support/server";

const MOVES = 21;
const file = process.env.WARPSWEEP_DATA;

/** In the page: the milliseconds from the move to the frame after the price chart is drawn. */
function move(slider: HTMLInputElement, value: number): Promise<number> {
  const pen = document
    .querySelector<HTMLCanvasElement>("[aria-label=Price] canvas")
    ?.getContext("2d");
  if (!pen) throw new Error("expected a price chart");
  return new Promise((resolve) => {
    const start = performance.now();
    pen.clearRect = (...area) => {
      CanvasRenderingContext2D.prototype.clearRect.apply(pen, area);
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    };
    slider.valueAsNumber = value;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

const server = await serve({ args: ["--engine", "cpu", ...(file ? ["--data", file] : [])] });
const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const settled = () => page.locator(".result[aria-busy=false]:not(.stale)").waitFor();
  await page.goto(server.url);
  if (!file) {
    await page.getByRole("tab", { name: "Data" }).click();
    await page.getByLabel("Resample to").selectOption({ index: 0 });
    await page.getByLabel("Minutes", { exact: true }).fill("1000000");
    await page.keyboard.press("Enter");
    await page.getByRole("tab", { name: "Backtest" }).click();
  }
  await settled();
  const times = [];
  for (let step = 1; step <= MOVES; step++) {
    times.push(await page.getByLabel("fast", { exact: true }).evaluate(move, 8 + step));
    await settled();
  }
  times.sort((a, b) => a - b);
  const [median, worst] = [times[MOVES >> 1], times.at(-1)].map((time) => time?.toFixed(0));
  console.log(await page.getByRole("region", { name: "Account" }).locator(".note").textContent());
  console.log(`${MOVES} moves: median ${median} ms, worst ${worst} ms`);
} finally {
  await browser.close();
  await server.stop();
}
