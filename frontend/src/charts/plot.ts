/** uPlot with the theme's look. */

import uPlot from "uplot";
import { onWall, UTC } from "../clock";
import { type Format, format, tick } from "../format";
import { type Colour, colour, FONT, keepDrawn, type LiveChart } from "./chart";
import type { Link } from "./link";

/** How a chart over time sits among others. */
export interface Place {
  link?: Link;
  height?: number;
  /** Leaves the times to a chart below. */
  bare?: boolean;
}

export function axis(more: uPlot.Axis = {}): uPlot.Axis {
  const line = { stroke: () => colour("grid"), width: 1 };
  return { stroke: () => colour("muted"), font: FONT, grid: line, ticks: line, ...more };
}

/** Its width is fixed, so that charts above one another line up. */
export function numberAxis(how: Format, size = 72): uPlot.Axis {
  return axis({ size, values: (_, splits) => splits.map((value) => tick(value, how)) });
}

export function line(label: string, hue: Colour, how: Format): uPlot.Series {
  return {
    label,
    class: `hue-${hue}`,
    stroke: () => colour(hue),
    width: hue === "muted" ? 1 : 1.5,
    points: { show: false },
    value: (_, value) => format(value, how),
  };
}

export type Options = Omit<uPlot.Options, "width">;

// A variable, since uPlot colours its legend only once and the theme may change.
const markers: uPlot.Legend.Markers = {
  width: 0,
  fill: (plot, at) => `var(--${plot.series[at]?.class?.replace("hue-", "")})`,
};

function markPointed({ root, cursor }: uPlot): void {
  root.classList.toggle("pointed", typeof cursor.idx === "number");
}

/** `columns` turns the chart's data into uPlot's, and is called before each drawing of new data. */
export function mount<Data>(
  host: HTMLElement,
  options: Options,
  data: Data,
  columns: (data: Data) => unknown[],
  link?: Link,
): LiveChart<Data> & { plot: uPlot } {
  const plugins = [
    ...(options.plugins ?? []),
    { hooks: { init: markPointed, setLegend: markPointed } },
  ];
  const all = { legend: { markers }, ...options, plugins, width: host.clientWidth };
  const plot = new uPlot(all, columns(data) as uPlot.AlignedData, host);
  const leave = link?.join(plot);
  const stop = keepDrawn(host, (width) => plot.setSize({ width, height: options.height }));
  return {
    plot,
    update: (next) => plot.setData(columns(next) as uPlot.AlignedData),
    destroy() {
      stop();
      leave?.();
      plot.destroy();
    },
  };
}

const DATES = uPlot.fmtDate("{YYYY}-{MM}-{DD}");

/** The options of a chart over time, in seconds, on the clock of its link. */
export function overTime(
  usualHeight: number,
  how: Format,
  series: uPlot.Series[],
  { link, height = usualHeight, bare }: Place,
): Options {
  const tzDate = (seconds: number) =>
    uPlot.tzDate(new Date(onWall(seconds, link?.clock) * 1000), "Etc/UTC");
  const shown = (seconds: number) => format(seconds, "time", link?.clock);
  const labels: uPlot.Axis.DynamicValues = (_, splits, _axis, _space, step) =>
    splits.map((time) => {
      const [date, clock] = shown(time).split(" ");
      if (step < 86_400) return clock ?? date ?? "";
      return DATES(tzDate(time)).slice(0, step >= 365 * 86_400 ? 4 : step >= 28 * 86_400 ? 7 : 10);
    });
  return {
    height,
    tzDate,
    padding: [8, 36, bare ? 6 : 0, 0],
    cursor: { y: false, ...link?.cursor() },
    scales: { x: { range: (_, min, max) => link?.view ?? [min, max] } },
    plugins: link ? [link.plugin()] : [],
    axes: [
      bare
        ? axis({ values: () => [], space: 90, size: 0, ticks: { show: false } })
        : axis({ values: labels, space: 90, size: 32 }),
      { ...numberAxis(how), space: height < 120 ? 22 : 30 },
    ],
    series: [{ label: (link?.clock ?? UTC).name, value: (_, time) => shown(time) }, ...series],
  };
}
