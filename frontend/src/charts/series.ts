/** One series that a strategy's `plot` line marks. */

import type { Chart } from "./chart";
import { type Link, line, mount, overTime } from "./plot";

export interface Plotted {
  /** In seconds. */
  time: number[];
  values: [(number | null)[]];
}

export function seriesChart(host: HTMLElement, { time, values }: Plotted, link?: Link): Chart {
  const options = overTime(170, "price", [line("value", "accent", "price")], link);
  return mount(host, options, [time, values[0]], link);
}
