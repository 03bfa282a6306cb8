/** How many rows a search has, and how fine a grid an engine can afford. */

import type { Param, Server } from "../api/types";

const FINEST = 100;
const COARSEST = 5;

/** Rows times bars that take roughly a second. It only picks defaults. */
export const QUICK_WORK: Record<Server["engine"]["kind"], number> = {
  gpu: 2e10,
  cpu: 2e8,
  reference: 2e6,
};

function valuesOf(param: Param, points: number): number {
  if (param.step !== null) return param.values;
  const wholes = Math.floor(param.hi ?? 0) - Math.floor(param.lo ?? 0) + 1;
  return param.whole ? Math.min(points, wholes) : points;
}

/** Before `require` leaves any out. */
export function rowsOf(swept: Param[], points: number): number {
  return swept.reduce((rows, param) => rows * valuesOf(param, points), 1);
}

/** The most values for each range with no step that keep the grid within `rows`. */
export function pointsFor(swept: Param[], rows: number): number {
  let points = FINEST;
  while (points > COARSEST && rowsOf(swept, points) > rows) points--;
  return points;
}

/** The params for a map: those wanted if they still have ranges, or else the first that do. */
export function axesOf(ranged: Param[], x?: string, y?: string | null): string[] {
  const names = ranged.map(({ name }) => name);
  const kept = (name?: string | null) => names.find((one) => one === name);
  const across = kept(x) ?? names.find((name) => name !== y) ?? names[0];
  const others = names.filter((name) => name !== across);
  const up = y === null ? undefined : (others.find((name) => name === y) ?? others[0]);
  return [across, up].filter((name) => name !== undefined);
}
