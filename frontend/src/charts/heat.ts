/** A score over two params as colours, or over one as a line. */

import { el } from "../dom";
import { type Format, format, tick } from "../format";
import { type Chart, colour } from "./chart";
import { line, mount, numberAxis } from "./plot";
import { type Scale, scaleOf, shade } from "./scale";

export interface HeatMap {
  /** Across, and then up. */
  params: string[];
  axes: number[][];
  /** The first param varies fastest. */
  scores: (number | null)[];
  /** The values of a cell to ring. */
  marked?: number[];
}

export interface HeatOptions {
  /** The score's name. */
  score: string;
  format: Format;
  lowestWins?: boolean;
  /** Called with the params' values in a cell that is clicked. */
  onPick?: (values: number[]) => void;
}

const LABELS = 5;

export function heatMap(host: HTMLElement, map: HeatMap, how: HeatOptions): Chart {
  const [xs = [], ys] = map.axes;
  if (!ys) return profile(host, map, how);
  const [xName = "", yName = ""] = map.params;
  const scale = scaleOf(map.scores, how.lowestWins);
  const valuesAt = (cell: number) => [
    xs[cell % xs.length] ?? 0,
    ys[Math.floor(cell / xs.length)] ?? 0,
  ];
  const describe = (cell: number) => {
    const [x, y] = valuesAt(cell);
    return `${xName} ${x}, ${yName} ${y}: ${format(map.scores[cell], how.format)}`;
  };

  const [cells, readout] = [el("div", "cells"), el("p", "readout")];
  cells.role = "img";
  cells.ariaLabel = `${how.score} by ${xName} and ${yName}`;
  cells.style.gridTemplate = `repeat(${ys.length}, 1fr) / repeat(${xs.length}, 1fr)`;
  let resting = "";
  map.scores.forEach((score, at) => {
    const cell = el("div");
    cell.dataset.cell = String(at);
    cell.style.gridArea = `${ys.length - Math.floor(at / xs.length)} / ${(at % xs.length) + 1}`;
    if (score !== null) cell.style.background = shade(scale.strength(score));
    if (valuesAt(at).every((value, param) => value === map.marked?.[param])) {
      cell.className = "marked";
      resting = describe(at);
    }
    cells.append(cell);
  });
  const onCell = (act: (cell: number) => void) => (event: Event) => {
    const cell = (event.target as HTMLElement).dataset.cell;
    if (cell) act(Number(cell));
  };
  readout.textContent = resting;
  cells.onpointerover = onCell((cell) => readout.replaceChildren(describe(cell)));
  cells.onpointerleave = () => readout.replaceChildren(resting);
  cells.onclick = onCell((cell) => how.onPick?.(valuesAt(cell)));

  const figure = el(
    "figure",
    "heat",
    readout,
    el("span", "y-name", yName),
    labels(ys, "bottom"),
    cells,
    labels(xs, "left"),
    el("span", "x-name", xName),
    legend(scale, how.format),
  );
  host.append(figure);
  return { destroy: () => figure.remove() };
}

/** A few of an axis' values, each at the middle of its cell. */
function labels(values: number[], edge: "left" | "bottom"): HTMLElement {
  const box = el("div", `labels ${edge}`);
  const every = Math.ceil(values.length / LABELS);
  values.forEach((value, at) => {
    if (at % every !== 0) return;
    const label = el("span", "", tick(Number(value.toPrecision(Number.isInteger(value) ? 7 : 3))));
    label.style[edge] = `${(100 * (at + 0.5)) / values.length}%`;
    box.append(label);
  });
  return box;
}

function legend({ lo, hi, strength }: Scale, how: Format): HTMLElement {
  if (lo > hi) return el("div", "ramp", "No row here has a score.");
  const stops = lo < 0 && hi > 0 ? [lo, 0, hi] : [lo, hi];
  const bar = el("span", "bar");
  bar.style.background = `linear-gradient(to right in oklab, ${stops.map(strength).map(shade)})`;
  return el("div", "ramp", format(lo, how), bar, format(hi, how));
}

function profile(host: HTMLElement, map: HeatMap, how: HeatOptions): Chart {
  const [xs = []] = map.axes;
  const filter = () => [xs.indexOf(map.marked?.[0] ?? Number.NaN)].filter((at) => at >= 0);
  const points = { show: false, size: 12, width: 2, stroke: () => colour("text"), filter };
  const options = {
    height: 260,
    padding: [8, 36, 0, 0] as [number, number, number, number],
    scales: { x: { time: false } },
    cursor: { y: false },
    axes: [numberAxis("exact", 32), numberAxis(how.format)],
    series: [{ label: map.params[0] }, { ...line(how.score, "accent", how.format), points }],
  };
  return mount(host, options, [xs, map.scores]);
}
