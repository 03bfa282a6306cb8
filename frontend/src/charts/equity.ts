/** An account against buy-and-hold: its equity, and its fall from the peak. */

import { colour, type LiveChart } from "./chart";
import { line, mount, overTime, type Place } from "./plot";
import { ratioRange, ratioTicks } from "./ratio";

export interface Lines {
  /** In seconds. */
  time: number[];
  /** The strategy's, then buy-and-hold's. */
  values: (number | null)[][];
}

// The strategy comes last, so that it is drawn on top.
const columns = ({ time, values }: Lines) => [time, values[1], values[0]];

/** With `log`, a curve stays readable beside one that grew a hundred times as much. */
export function equityChart(
  host: HTMLElement,
  lines: Lines,
  { log, ...place }: Place & { log?: boolean } = {},
): LiveChart<Lines> {
  const series = [line("buy and hold", "muted", "money"), line("strategy", "accent", "money")];
  const options = overTime(280, "money", series, place);
  if (log) {
    const count = Math.max(2, Math.floor(options.height / 28));
    const [time = {}, money] = options.axes ?? [];
    options.scales = {
      ...options.scales,
      y: { distr: 3, range: (_, min, max) => ratioRange(min, max) },
    };
    options.axes = [
      time,
      {
        ...money,
        splits: (_, _axis, min, max) => ratioTicks(min, max, count),
        filter: (_, ticks) => ticks,
      },
    ];
  }
  return mount(host, options, lines, columns, place.link);
}

/** The same in small, with no axes. */
export function equitySpark(host: HTMLElement, lines: Lines, place: Place = {}): LiveChart<Lines> {
  const series = [line("buy and hold", "muted", "money"), line("strategy", "accent", "money")];
  const hidden = { show: false };
  const bare = { axes: [hidden, hidden], legend: hidden, cursor: hidden, padding: undefined };
  return mount(host, { ...overTime(70, "money", series, place), ...bare }, lines, columns);
}

/** Values run from 0 down to -1. */
export function drawdownChart(
  host: HTMLElement,
  lines: Lines,
  place: Place = {},
): LiveChart<Lines> {
  const own = { ...line("strategy", "loss", "percent"), fill: () => `${colour("loss")}30` };
  const options = overTime(170, "percent", [line("buy and hold", "muted", "percent"), own], place);
  options.scales = {
    ...options.scales,
    y: { range: (_, min) => [Math.max(-1, Math.min(min * 1.05, -0.001)), 0] },
  };
  return mount(host, options, lines, columns, place.link);
}
