/** How often values fell in each of some equal bins, with one value marked. */

import uPlot from "uplot";
import { type Format, format } from "../format";
import { colour, FAMILY, type LiveChart } from "./chart";
import { axis, mount, numberAxis, type Options } from "./plot";

export interface Bins {
  start: number;
  width: number;
  counts: number[];
}

export interface Counted extends Bins {
  mark?: { value: number; label: string };
}

export interface HistogramOptions {
  format: Format;
  /** What is counted, such as "shuffles", and what is measured of each. */
  counted: string;
  measure?: string;
  /** Colours the bins as losses and gains. */
  signed?: boolean;
}

export function histogram(
  host: HTMLElement,
  bins: Counted,
  how: HistogramOptions,
): LiveChart<Counted> {
  let now = bins;
  const middles = () => now.counts.map((_, bin) => now.start + now.width * (bin + 0.5));
  const across = (): [number, number] => {
    const { start, width, counts, mark } = now;
    const ends = [start, start + width * counts.length, mark?.value ?? start];
    const [lo, hi] = [Math.min(...ends), Math.max(...ends)];
    const margin = Math.max((hi - lo) * 0.04, width / 2);
    return [lo - margin, hi + margin];
  };
  const span = (middle: number) =>
    [-0.5, 0.5].map((side) => format(middle + side * now.width, how.format)).join(" to ");
  const tones = () => middles().map((middle) => colour(middle < 0 ? "loss" : "gain"));
  const disp = how.signed
    ? { fill: { unit: 3, values: tones }, stroke: { unit: 3, values: tones } }
    : undefined;
  const options: Options = {
    height: 260,
    padding: [8, 36, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: across },
      y: { range: () => [0, Math.max(...now.counts) * 1.2] },
    },
    axes: [
      { ...numberAxis(how.format, 32), grid: { show: false }, space: 70 },
      axis({
        size: 72,
        incrs: [0, 1, 2, 3, 4, 5].flatMap((n) => [1, 2, 5].map((m) => m * 10 ** n)),
      }),
    ],
    series: [
      {
        label: how.measure ?? "score",
        value: (_, middle) => (middle === null ? "–" : span(middle)),
      },
      {
        label: how.counted,
        class: "unmarked",
        fill: () => `${colour("muted")}90`,
        width: 0,
        paths: uPlot.paths.bars?.({ size: [0.92, 80], disp }),
        points: { show: false },
        value: (_, count) => format(count, "count"),
      },
    ],
    hooks: { draw: [(plot) => drawMark(plot, now, how.format)] },
  };
  return mount(host, options, bins, (next) => {
    now = next;
    return [middles(), now.counts];
  });
}

function drawMark(plot: uPlot, { mark }: Counted, how: Format): void {
  if (!mark) return;
  const [{ ctx, bbox }, ratio] = [plot, uPlot.pxRatio];
  const x = plot.valToPos(mark.value, "x", true);
  const toLeft = x > bbox.left + bbox.width / 2;
  ctx.save();
  ctx.fillStyle = colour("accent");
  ctx.fillRect(x - ratio, bbox.top, 2 * ratio, bbox.height);
  ctx.font = `600 ${13 * ratio}px ${FAMILY}`;
  ctx.textAlign = toLeft ? "right" : "left";
  ctx.textBaseline = "top";
  const text = `${mark.label}: ${format(mark.value, how)}`;
  ctx.fillText(text, x + (toLeft ? -8 : 8) * ratio, bbox.top + 4 * ratio);
  ctx.restore();
}
