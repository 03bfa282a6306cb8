/** One series that a strategy's `plot` line marks. */

import type { Colour, LiveChart } from "./chart";
import { line, mount, overTime, type Place } from "./plot";

export interface Plotted {
  /** In seconds. */
  time: number[];
  /** It has one entry. */
  values: (number | null)[][];
}

export function seriesChart(
  host: HTMLElement,
  plotted: Plotted,
  { hue = "accent", ...place }: Place & { hue?: Colour } = {},
): LiveChart<Plotted> {
  const options = overTime(170, "price", [line("value", hue, "price")], place);
  return mount(host, options, plotted, ({ time, values }) => [time, values[0]], place.link);
}
