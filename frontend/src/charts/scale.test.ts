import { expect, test } from "vitest";
import { scaleOf } from "./scale";

const strengths = (values: number[], lowestWins = false) =>
  values.map(scaleOf([null, ...values], lowestWins).strength);

test("gains and losses each use their whole range", () => {
  expect(strengths([-40, -10, 0, 1, 2])).toEqual([-1, -0.25, 0, 0.5, 1]);
});

test("a loss never looks like a gain, and the least drawdown looks best", () => {
  expect(strengths([-3, -1]).every((strength) => strength < 0)).toBe(true);
  expect(strengths([0.1, 0.5], true)).toEqual([1, 0]);
  expect(strengths([0, 0])).toEqual([0, 0]);
});
