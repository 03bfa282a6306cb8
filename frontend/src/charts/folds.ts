/** A walk-forward's windows along time, a fold a line. */

import type { Clock } from "../clock";
import { el } from "../dom";
import { format } from "../format";
import type { Chart } from "./chart";

export interface Fold {
  /** The first time and the last, in seconds. */
  train: [number, number];
  test: [number, number];
  /** The test's return, unless the fold chose no row. */
  gain: number | null;
}

export function foldChart(host: HTMLElement, folds: Fold[], clock?: Clock): Chart {
  const shown = (time: number) => format(time, "time", clock);
  const [start, end] = [folds[0]?.train[0] ?? 0, folds.at(-1)?.test[1] ?? 1];
  const percent = (seconds: number) => `${(100 * seconds) / (end - start)}%`;
  const bar = ([from, to]: [number, number], className: string, what: string) => {
    const element = el("span", className);
    element.style.left = percent(from - start);
    element.style.width = percent(to - from);
    element.title = `${what}: ${shown(from)} to ${shown(to)}`;
    return element;
  };
  const lanes = folds.flatMap(({ train, test, gain }, at) => {
    const tone = gain ? (gain > 0 ? "gain" : "loss") : "idle";
    return [
      el("span", "", String(at + 1)),
      el("div", "lane", bar(train, "train", "Training"), bar(test, tone, "Test")),
      el("span", tone, format(gain, "percent")),
    ];
  });
  const ends = el("div", "ends", ...[start, end].map((time) => el("span", "", shown(time))));
  const figure = el("figure", "folds", ...lanes, ends);
  host.append(figure);
  return { destroy: () => figure.remove() };
}
