/** How often values fell in each of some equal bins, with one value marked. */

import uPlot from "uplot";
import { type Format, format } from "../format";
import { type Chart, colour } from "./chart";
import { axis, mount, numberAxis, type Options } from "./plot";

export interface Bins {
  start: number;
  width: number;
  counts: number[];
}

export interface HistogramOptions {
  format: Format;
  /** What is counted, such as "shuffles". */
  counted: string;
  mark?: { value: number; label: string };
}

export function histogram(host: HTMLElement, bins: Bins, how: HistogramOptions): Chart {
  const { start, width, counts } = bins;
  const ends = [start, start + width * counts.length, how.mark?.value ?? start];
  const [lo, hi] = [Math.min(...ends), Math.max(...ends)];
  const margin = Math.max((hi - lo) * 0.04, width / 2);
  const span = (middle: number) =>
    [middle - width / 2, middle + width / 2].map((end) => format(end, how.format)).join(" to ");
  const options: Options = {
    height: 260,
    padding: [8, 36, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: [lo - margin, hi + margin] },
      y: { range: [0, Math.max(...counts) * 1.2] },
    },
    axes: [
      { ...numberAxis(how.format, 32), grid: { show: false }, space: 70 },
      axis({
        size: 72,
        incrs: [0, 1, 2, 3, 4, 5].flatMap((n) => [1, 2, 5].map((m) => m * 10 ** n)),
      }),
    ],
    series: [
      { label: "score", value: (_, middle) => (middle === null ? "–" : span(middle)) },
      {
        label: how.counted,
        fill: () => `${colour("muted")}90`,
        width: 0,
        paths: uPlot.paths.bars?.({ size: [0.92, 80] }),
        points: { show: false },
        value: (_, count) => format(count, "count"),
      },
    ],
    hooks: { draw: [(plot) => drawMark(plot, how)] },
  };
  return mount(host, options, [counts.map((_, bin) => start + width * (bin + 0.5)), counts]);
}

function drawMark(plot: uPlot, { mark, format: how }: HistogramOptions): void {
  if (!mark) return;
  const [{ ctx, bbox }, ratio] = [plot, uPlot.pxRatio];
  const x = plot.valToPos(mark.value, "x", true);
  const toLeft = x > bbox.left + bbox.width / 2;
  ctx.save();
  ctx.fillStyle = colour("accent");
  ctx.fillRect(x - ratio, bbox.top, 2 * ratio, bbox.height);
  ctx.font = `600 ${13 * ratio}px system-ui, sans-serif`;
  ctx.textAlign = toLeft ? "right" : "left";
  ctx.textBaseline = "top";
  const text = `${mark.label}: ${format(mark.value, how)}`;
  ctx.fillText(text, x + (toLeft ? -8 : 8) * ratio, bbox.top + 4 * ratio);
  ctx.restore();
}
