/** A score over two params as colours: a canvas with a pixel a cell, stretched to fit. */

import { el } from "../dom";
import { type Format, format, tick } from "../format";
import { cellOf, type HeatMap, type HeatOptions, moved, ticks, valuesAt } from "./cells";
import { colour, keepDrawn, type LiveChart } from "./chart";
import { type Scale, scaleOf, shade } from "./scale";

const PIXELS_A_LABEL = 45;
/** Shades on each side of neutral. */
const SHADES = 100;

export function heatMap(host: HTMLElement, first: HeatMap, how: HeatOptions): LiveChart<HeatMap> {
  let map = first;
  let pointed: number | null = null;
  const [xName = "", yName = ""] = map.params;
  const size = () => [map.axes[0]?.length ?? 1, map.axes[1]?.length ?? 1] as const;

  const [canvas, tip, readout] = [el("canvas"), el("div", "tip"), el("p", "readout")];
  const rings = [el("i", "ring marked"), el("i", "ring current"), el("i", "ring")] as const;
  const cells = el("div", "cells", canvas, ...rings, tip);
  const [across, up] = [el("div", "labels left"), el("div", "labels bottom")];
  const ramp = el("div", "ramp");
  const names = [el("span", "y-name", yName), el("span", "x-name", xName)];
  const figure = host.appendChild(el("figure", "heat", readout, ...names, up, cells, across, ramp));
  cells.role = "application";
  cells.tabIndex = 0;
  cells.ariaLabel = `${how.score} by ${xName} and ${yName}. Arrow keys move between the cells`;
  readout.ariaLive = "polite";
  if (how.onPick) cells.style.cursor = "pointer";

  const place = (element: HTMLElement, cell: number | null) => {
    element.hidden = cell === null;
    const [[columns, rows], at] = [size(), cell ?? 0];
    const [x, y] = [((at % columns) + 0.5) / columns, (Math.floor(at / columns) + 0.5) / rows];
    Object.assign(element.style, { left: `${100 * x}%`, bottom: `${100 * y}%` });
    if (element === tip) {
      const aside = (share: number) => (share > 0.5 ? "calc(-100% - 12px)" : "12px");
      tip.style.translate = `${aside(x)} ${y > 0.5 ? "calc(100% + 12px)" : "-12px"}`;
    } else Object.assign(element.style, { width: `${100 / columns}%`, height: `${100 / rows}%` });
  };
  const point = (cell: number | null) => {
    pointed = cell !== null && cell < map.scores.length ? cell : null;
    place(rings[2], pointed);
    place(tip, pointed);
    const told = pointed ?? cellOf(map, map.marked);
    if (told === null) return readout.replaceChildren();
    const [[x, y], score] = [valuesAt(map, told), format(map.scores[told], how.format)];
    readout.textContent = `${xName} ${x}, ${yName} ${y}: ${score}`;
    tip.textContent = `${how.score} ${score}\n${xName} ${x}, ${yName} ${y}`;
  };
  const under = ({ clientX, clientY }: MouseEvent) => {
    const [box, [columns, rows]] = [cells.getBoundingClientRect(), size()];
    const index = (share: number, count: number) =>
      Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    const row = index((box.bottom - clientY) / box.height, rows);
    return row * columns + index((clientX - box.left) / box.width, columns);
  };
  const pick = () => pointed !== null && map.scores[pointed] !== null && how.onPick?.(pointed);
  const resting = () => cellOf(map, map.current) ?? cellOf(map, map.marked) ?? 0;
  cells.onpointermove = (event) => point(under(event));
  cells.onpointerleave = () => point(null);
  cells.onblur = () => point(null);
  cells.onfocus = () => point(pointed ?? resting());
  // The cell that the tooltip names, since a click's position is rounded and a pointer's is not.
  cells.onpointerdown = (event) => point(under(event));
  cells.onclick = () => void pick();
  cells.onkeydown = (event) => {
    const next = moved(map, pointed ?? resting(), event.key, event.shiftKey);
    if (next !== null) point(next);
    else if (event.key === "Enter" || event.key === " ") pick();
    else return;
    event.preventDefault();
  };

  const draw = () => {
    const scale = scaleOf(map.scores, how.lowestWins);
    paint(canvas, size(), map.scores, scale);
    across.replaceChildren(...labels(map.axes[0] ?? [], "left", cells.clientWidth));
    up.replaceChildren(...labels(map.axes[1] ?? [], "bottom", cells.clientHeight));
    ramp.replaceChildren(...legend(scale, how.format));
  };
  const mark = () => {
    place(rings[0], cellOf(map, map.marked));
    place(rings[1], cellOf(map, map.current));
    point(pointed);
  };
  const stop = keepDrawn(host, draw);
  mark();
  return {
    update(next) {
      const isNew = next.scores !== map.scores;
      map = next;
      if (isNew) draw();
      mark();
    },
    destroy() {
      stop();
      figure.remove();
    },
  };
}

/** The theme's shades as pixels, from the worst loss up. */
function palette(): Uint32Array {
  const count = 2 * SHADES + 1;
  const pen = new OffscreenCanvas(count, 1).getContext("2d", { willReadFrequently: true });
  if (!pen) return new Uint32Array(count);
  for (let at = 0; at < count; at++) {
    pen.fillStyle = shade(at / SHADES - 1, colour);
    pen.fillRect(at, 0, 1, 1);
  }
  return new Uint32Array(pen.getImageData(0, 0, count, 1).data.buffer);
}

function paint(
  canvas: HTMLCanvasElement,
  [width, height]: readonly [number, number],
  scores: HeatMap["scores"],
  { strength }: Scale,
): void {
  if (width * height === 0) return;
  Object.assign(canvas, { width, height });
  const [image, shades] = [new ImageData(width, height), palette()];
  const pixels = new Uint32Array(image.data.buffer);
  scores.forEach((score, cell) => {
    if (score === null) return;
    const at = (height - 1 - Math.floor(cell / width)) * width + (cell % width);
    pixels[at] = shades[Math.round((strength(score) + 1) * SHADES)] ?? 0;
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

function labels(values: number[], edge: "left" | "bottom", pixels: number): HTMLElement[] {
  return ticks(values, Math.max(4, Math.floor(pixels / PIXELS_A_LABEL))).map(([value, cells]) => {
    const label = el("span", "", tick(Number(value.toPrecision(Number.isInteger(value) ? 7 : 4))));
    label.style[edge] = `${(100 * (cells + 0.5)) / values.length}%`;
    return label;
  });
}

function legend({ lo, hi, strength }: Scale, how: Format): (HTMLElement | string)[] {
  if (lo > hi) return ["No row here has a score."];
  const bar = (...stops: number[]) => {
    const element = el("span", "bar");
    const shades = stops.map((value) => shade(strength(value)));
    element.style.background = `linear-gradient(to right in oklab, ${shades})`;
    return element;
  };
  const middle = lo < 0 && hi > 0 ? [bar(lo, 0), "0", bar(0, hi)] : [bar(lo, hi)];
  return [format(lo, how), ...middle, format(hi, how)];
}
