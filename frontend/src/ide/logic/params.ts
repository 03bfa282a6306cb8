/** Params' values, as the sliders and the source have them. */

import { valuesAt } from "../../charts/cells";
import type { Heat, Param, Params } from "../api/types";

/** Params are 32-bit, so more digits make no other value. */
export const same = (a: number, b: number) => Math.fround(a) === Math.fround(b);

/** A param may be called `constructor`, which every object seems to have. */
export const valueIn = (values: Params, param: Param): number =>
  (Object.hasOwn(values, param.name) ? values[param.name] : undefined) ?? param.default;

/** Those of `values` that some param takes in place of its default. */
export function overrides(params: Param[], values: Params): Params {
  const changed = params.filter((param) => !same(valueIn(values, param), param.default));
  return Object.fromEntries(changed.map((param) => [param.name, valueIn(values, param)]));
}

export const hasRange = (param: Param) =>
  param.lo !== null && param.hi !== null && param.lo < param.hi;

/** A slider's ends and step. A param with no range gets one about its default. */
export function track(param: Param): { min: number; max: number; step: number } {
  const reach = Math.abs(param.default) || 1;
  const near = param.whole ? Math.min(1, param.default) : Math.min(0, param.default - reach);
  const [min, max] = [param.lo ?? near, param.hi ?? param.default + reach];
  const fine = Number(`1e${Math.floor(Math.log10((max - min || 1) / 100))}`);
  return { min, max, step: param.step ?? (param.whole ? 1 : fine) };
}

const DECLARATION = /^([ \t]*param[ \t]+(\w+)[ \t]*=[ \t]*)-?[ \t]*[\d_.]+(?:[eE][+-]?\d+)?/gm;

/** The source with `values` for its params' defaults. */
export function withDefaults(source: string, values: Params): string {
  return source.replace(DECLARATION, (whole, start: string, name: string) =>
    Object.hasOwn(values, name) ? `${start}${values[name]}` : whole,
  );
}

/** The row that a heat map's cell shows. */
export function rowAt(heat: Heat, cell: number): Params {
  const onAxes = valuesAt(heat, cell).map((value, at) => [heat.params[at], value]);
  const others = Object.entries(heat.varying).map(([name, values]) => [name, values[cell]]);
  const known = [...onAxes, ...others].filter(([, value]) => typeof value === "number");
  return { ...heat.fixed, ...Object.fromEntries(known) };
}

export const describeRow = (row: Params) =>
  Object.entries(row)
    .map(([name, value]) => `${name} ${value}`)
    .join(", ");
