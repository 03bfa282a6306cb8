/** uPlot with the theme's look, and with the cursor and zoom of time charts linked. */

import uPlot from "uplot";
import { type Format, format, tick } from "../format";
import { type Chart, type Colour, colour, FONT, keepDrawn } from "./chart";

let links = 0;

/** Charts that share one have the same cursor and the same span of time. */
export class Link {
  readonly key = `link-${links++}`;
  private readonly plots = new Set<uPlot>();

  join(plot: uPlot): () => void {
    this.plots.add(plot);
    return () => this.plots.delete(plot);
  }

  /** Shows the times from `min` to `max`, in seconds. */
  zoom(min: number, max: number): void {
    for (const plot of this.plots) plot.setScale("x", { min, max });
  }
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
    stroke: () => colour(hue),
    width: hue === "muted" ? 1 : 1.5,
    points: { show: false },
    value: (_, value) => format(value, how),
  };
}

export type Options = Omit<uPlot.Options, "width">;

export function mount(host: HTMLElement, options: Options, data: unknown[], link?: Link): Chart {
  const plot = new uPlot({ ...options, width: host.clientWidth }, data as uPlot.AlignedData, host);
  const leave = link?.join(plot);
  const stop = keepDrawn(host, (width) => plot.setSize({ width, height: options.height }));
  return {
    destroy() {
      stop();
      leave?.();
      plot.destroy();
    },
  };
}

const DATES = uPlot.fmtDate("{YYYY}-{MM}-{DD}");

/** The options of a chart over UTC time, in seconds. */
export function overTime(
  height: number,
  how: Format,
  series: uPlot.Series[],
  link?: Link,
): Options {
  const inUtc = (seconds: number) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC");
  const labels: uPlot.Axis.DynamicValues = (_, splits, _axis, _space, step) =>
    splits.map((time) => {
      const [date, clock] = format(time, "time").split(" ");
      if (step < 86_400) return clock ?? date ?? "";
      return DATES(inUtc(time)).slice(0, step >= 365 * 86_400 ? 4 : step >= 28 * 86_400 ? 7 : 10);
    });
  return {
    height,
    tzDate: inUtc,
    padding: [8, 36, 0, 0],
    cursor: { y: false, ...(link && { sync: { key: link.key } }) },
    axes: [axis({ values: labels, space: 90, size: 32 }), numberAxis(how)],
    series: [{ label: "UTC", value: (_, time) => format(time, "time") }, ...series],
  };
}
