import { expect, test } from "vitest";
import type { Param } from "../api/types";
import { canonical } from "./canonical";
import { axesOf, pointsFor, rowsOf } from "./grid";
import { parseNumber, typed } from "./numbers";
import { overrides, rowAt, track, withDefaults } from "./params";
import { duration, secondsOf, size } from "./words";

const param = (name: string, more: Partial<Param> = {}): Param => ({
  name,
  default: 2,
  lo: 1,
  hi: 500,
  step: null,
  whole: false,
  values: 10,
  ...more,
});

test("requests that mean the same have one key", () => {
  expect(canonical({ b: 1, a: { x: undefined }, c: null })).toBe(canonical({ b: 1 }));
  expect(canonical({ a: 1, b: 2 })).toBe(canonical({ b: 2, a: 1 }));
  expect(canonical({ fee: 0 })).not.toBe(canonical({}));
  expect(canonical({ map: ["a", "b"] })).not.toBe(canonical({ map: ["b", "a"] }));
});

test("a grid is as fine as its budget allows, up to 100 values a range", () => {
  const [free, stepped] = [param("a"), param("b", { step: 1, values: 20 })];
  expect(pointsFor([free, free], 1e9)).toBe(100);
  expect(pointsFor([free, free], 2500)).toBe(50);
  expect(pointsFor([free, stepped], 1000)).toBe(50);
  expect(pointsFor([free, free], 1)).toBe(5);
  expect(rowsOf([param("n", { whole: true, hi: 8 }), stepped], 100)).toBe(160);
});

test("a map keeps its params while they exist, and never has one twice", () => {
  const all = ["a", "b", "c"].map((name) => param(name));
  expect(axesOf(all)).toEqual(["a", "b"]);
  expect(axesOf(all, "c", "a")).toEqual(["c", "a"]);
  expect(axesOf(all, "gone", "a")).toEqual(["b", "a"]);
  expect(axesOf(all, "b", "b")).toEqual(["b", "a"]);
  expect(axesOf(all, "b", null)).toEqual(["b"]);
  expect(axesOf([])).toEqual([]);
});

test("a typed number is read exactly, or refused with the reason", () => {
  const percent = { percent: true, least: 0, below: 1 };
  expect(["0.07", "0.07 %", " "].map((text) => parseNumber(text, percent))).toEqual([
    0.0007,
    0.0007,
    undefined,
  ]);
  expect(typed(0.0007, percent)).toBe("0.07");
  expect(["10,000", "10_000", "1e4"].map((text) => parseNumber(text, {}))).toEqual([1e4, 1e4, 1e4]);
  for (const text of ["0,5", "0,125", "0x10", "1e999", "ten"])
    expect(() => parseNumber(text, {})).toThrow(`“${text}”`);
  expect(() => parseNumber("100", percent)).toThrow("less than 100");
  expect(() => parseNumber("1.5", { whole: true })).toThrow("whole");
});

test("only a slider that has left its default overrides it", () => {
  const all = [param("a", { default: 0.1 }), param("b"), param("constructor")];
  expect(overrides(all, { a: Math.fround(0.1), b: 3, gone: 1 })).toEqual({ b: 3 });
});

test("a slider's track holds its default, with or without a range", () => {
  const bare = { lo: null, hi: null };
  expect(track(param("a", { lo: 0.01, hi: 0.05 }))).toEqual({ min: 0.01, max: 0.05, step: 0.0001 });
  expect(track(param("a", { ...bare, whole: true, default: 20 }))).toEqual({
    min: 1,
    max: 40,
    step: 1,
  });
  expect(track(param("a", { ...bare, default: -2 }))).toEqual({ min: -4, max: 0, step: 0.01 });
});

test("writing the sliders into the source changes only their defaults", () => {
  const source = (a: string, ab: string) =>
    `# param a = 1\nparam a = ${a} in [-2, 9]\n param ab=${ab} # c\nparam c = 3`;
  expect(withDefaults(source("-1.5e-1", "1_000"), { a: 4, ab: -0.5 })).toBe(source("4", "-0.5"));
});

test("a cell's row has the fixed params, its place, and its best of the others", () => {
  const heat = {
    params: ["x", "y"],
    axes: [
      [1, 2],
      [10, 20],
    ],
    scores: [],
    fixed: { f: 7 },
    varying: { v: [5, 6, 7, null] },
  };
  expect(rowAt(heat, 2)).toEqual({ f: 7, x: 1, y: 20, v: 7 });
  expect(rowAt({ ...heat, varying: { x: [1, 2.5, 1, 2] } }, 1)).toEqual({ f: 7, x: 2.5, y: 10 });
});

test("times and sizes read well at their edges", () => {
  expect([0.0042, 0.9996, 59.96].map(duration)).toEqual(["4.2 ms", "1.0 s", "1 min 0 s"]);
  expect([0, 1500, 2e9].map(size)).toEqual(["0 B", "1.5 KB", "2 GB"]);
  expect(["1970-01-02", "1970-01-02 00:00", "1970-01-02T00:00:00Z"].map(secondsOf)).toEqual([
    86_400, 86_400, 86_400,
  ]);
});
