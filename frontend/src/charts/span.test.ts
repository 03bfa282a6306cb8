import { expect, test } from "vitest";
import { lastUpTo, scaled, shifted, within } from "./span";

test("a zoom keeps the point under the cursor still", () => {
  expect(scaled([0, 100], 0.5, 0.2)).toEqual([10, 60]);
});

test("a span stops at the ends with its length, and is never too short", () => {
  expect(within(shifted([60, 90], 1), [0, 100])).toEqual([70, 100]);
  expect(within([-50, 400], [0, 100])).toEqual([0, 100]);
  expect(within([50, 50], [0, 100], 10)).toEqual([45, 55]);
});

test("a value is placed among rising ones", () => {
  expect([0, 1, 2, 9].map((value) => lastUpTo([1, 3, 5], value))).toEqual([-1, 0, 0, 2]);
});
