/** An account against buy-and-hold: its equity, and its fall from the peak. */

import { type Chart, colour } from "./chart";
import { type Link, line, mount, overTime } from "./plot";

export interface Lines {
  /** In seconds. */
  time: number[];
  /** The strategy's, then buy-and-hold's. */
  values: [(number | null)[], (number | null)[]];
}

export function equityChart(host: HTMLElement, { time, values }: Lines, link?: Link): Chart {
  const series = [line("buy and hold", "muted", "money"), line("strategy", "accent", "money")];
  return mount(host, overTime(280, "money", series, link), [time, values[1], values[0]], link);
}

/** Values run from 0 down to -1. */
export function drawdownChart(host: HTMLElement, { time, values }: Lines, link?: Link): Chart {
  const own = { ...line("strategy", "loss", "percent"), fill: () => `${colour("loss")}30` };
  const options = overTime(170, "percent", [line("buy and hold", "muted", "percent"), own], link);
  options.scales = { y: { range: (_, min) => [Math.max(-1, Math.min(min * 1.05, -0.001)), 0] } };
  return mount(host, options, [time, values[1], values[0]], link);
}
