/** Several accounts' returns on one chart. Each may have its own times. */

import uPlot from "uplot";
import { type Clock, UTC } from "../clock";
import { hueAt, type LiveChart } from "./chart";
import { Link } from "./link";
import { line, mount, overTime } from "./plot";

export interface Curve {
  label: string;
  /** Chooses its colour and its dashes. */
  place: number;
  clock?: Clock;
  time: number[];
  equity: (number | null)[];
}

const DASHES = [[], [], [6, 3], [2, 3]];

/** An update keeps the curves' number and their labels. */
export function curvesChart(host: HTMLElement, curves: Curve[]): LiveChart<Curve[]> {
  const series = curves.map(({ label, place }) => ({
    ...line(label, hueAt(place), "percent"),
    dash: DASHES[place],
  }));
  const returns = ({ time, equity }: Curve): uPlot.AlignedData => {
    const start = equity.find((value) => value !== null) ?? 1;
    return [time, equity.map((value) => (value === null ? null : value / start - 1))];
  };
  const link = new Link();
  const [first, ...others] = curves.map(({ clock = UTC }) => clock);
  // Each clock knows only the changes within its own bars.
  if (first && others.every((clock) => JSON.stringify(clock) === JSON.stringify(first)))
    link.clock = first;
  const options = overTime(260, "percent", series, { link });
  // Where a curve has no point at the cursor's time, its latest one stands in.
  const dataIdx = (plot: uPlot, series: number, nearest: number) => {
    let at = nearest;
    while (at > 0 && plot.data[series]?.[at] === undefined) at--;
    return at;
  };
  options.cursor = { ...options.cursor, dataIdx };
  return mount(host, options, curves, (all) => [...uPlot.join(all.map(returns))], link);
}
