/** The built program, and Chromium. */

import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { type Browser, chromium, type Locator } from "playwright-core";

export const HOST = resolve(process.env.WARPSWEEP_BIN ?? "../target/debug/host");

export function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((at) => join(at, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("put chromium on PATH, or set CHROMIUM to a browser");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A chart's pixels, which stay in the page. */
export const pixels = (chart: Locator) =>
  chart.locator("canvas").evaluateHandle((canvas: HTMLCanvasElement) => {
    // Chromium warns of a canvas that is read often, so a copy is read.
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    if (!copy) throw new Error("expected a canvas to copy to");
    copy.drawImage(canvas, 0, 0);
    return copy.getImageData(0, 0, canvas.width, canvas.height);
  });

/** How many of a chart's pixels have a colour, and so are no axis or grid. */
export const coloured = async (chart: Locator) =>
  (await pixels(chart)).evaluate(
    ({ data }) =>
      data.filter((red, at) => at % 4 === 0 && Math.abs(red - (data[at + 2] ?? 0)) > 100).length,
  );

export const picture = (chart: Locator) =>
  chart.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
