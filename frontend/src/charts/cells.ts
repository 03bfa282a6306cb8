/** The cells of a map of scores over one param or two. */

import type { Format } from "../format";
import { lastUpTo } from "./span";

export interface HeatMap {
  /** Across, and then up. An update keeps their names. */
  params: string[];
  axes: number[][];
  /** The first param varies fastest. */
  scores: (number | null)[];
  /** The values of a cell to ring. */
  marked?: number[];
  /** The values of a cell to dot. */
  current?: number[];
}

export interface HeatOptions {
  /** The score's name. */
  score: string;
  format: Format;
  lowestWins?: boolean;
  /** Called with a cell that has a score, on a click or Enter. */
  onPick?: (cell: number) => void;
}

/** The params' values in a cell. */
export function valuesAt({ axes: [xs = [], ys] }: Pick<HeatMap, "axes">, cell: number): number[] {
  const x = xs[cell % xs.length] ?? 0;
  return ys ? [x, ys[Math.floor(cell / xs.length)] ?? 0] : [x];
}

/** The cell that holds some values, where an axis has the lowest value of each of its cells. */
export function cellOf({ axes }: Pick<HeatMap, "axes">, values?: number[]): number | null {
  const [column = -1, row = 0] = axes.map((axis, at) => {
    // Params are 32-bit, however many digits they were written with.
    const [value, rounded] = [Math.fround(values?.[at] ?? Number.NaN), axis.map(Math.fround)];
    const [before = 0, last = 0] = [rounded.at(-2) ?? rounded[0], rounded.at(-1)];
    return value > last && value >= 2 * last - before ? -1 : lastUpTo(rounded, value);
  });
  return column < 0 || row < 0 ? null : row * (axes[0]?.length ?? 0) + column;
}

/** Where a key moves to from a cell, or null if it is no key for moving. */
export function moved({ axes }: Pick<HeatMap, "axes">, cell: number, key: string, far: boolean) {
  const [columns = 1, rows = 1] = axes.map((axis) => axis.length);
  const step = far ? 10 : 1;
  const moves: Record<string, [number, number]> = {
    ArrowLeft: [-step, 0],
    ArrowRight: [step, 0],
    ArrowDown: [0, -step],
    ArrowUp: [0, step],
    Home: [-columns, 0],
    End: [columns, 0],
  };
  const move = moves[key];
  if (!move) return null;
  const clamp = (at: number, count: number) => Math.min(Math.max(at, 0), count - 1);
  const row = clamp(Math.floor(cell / columns) + move[1], rows);
  return row * columns + clamp((cell % columns) + move[0], columns);
}

/** Up to about `most` values to label an axis with, each with its place in cells from the first. */
export function ticks(axis: number[], most: number): [value: number, cells: number][] {
  if (axis.length <= most) return axis.map((value, at) => [value, at]);
  const [lo = 0, hi = 0] = [axis[0], axis.at(-1)];
  const least = (hi - lo) / most;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((times) => times * decade >= least) ?? 10);
  const first = Math.ceil(lo / step - 1e-6);
  return Array.from({ length: Math.floor(hi / step + 1e-6) - first + 1 }, (_, count) => {
    const value = Number(((first + count) * step).toPrecision(7));
    const at = Math.min(Math.max(lastUpTo(axis, value), 0), axis.length - 2);
    const [below = 0, above = 0] = axis.slice(at);
    return [value, at + (value - below) / (above - below || 1)];
  });
}
