import { expect, test } from "vitest";
import { ratioRange, ratioTicks } from "./ratio";

test("ticks are round, over many powers of ten and within one", () => {
  expect(ratioTicks(1e3, 1e7, 4)).toEqual([3000, 30_000, 300_000, 3_000_000]);
  expect(ratioTicks(10_000, 10_400, 4)).toEqual([10_050, 10_150, 10_250, 10_350]);
});

test("ticks rise and stay in range, for a flat account and a ruined one too", () => {
  for (const max of [1e4, 1.0001e4, 1.3e4, 2e4, 9e4, 1e9]) {
    for (const min of [1e-30, 0.7, 9999, 1e4]) {
      const [lo, hi] = ratioRange(min, max);
      const all = [lo, ...ratioTicks(lo, hi, 4), hi];
      expect(all).toEqual([...new Set(all)].toSorted((a, b) => a - b));
    }
  }
});

test("with no value above zero, there is still a range", () => {
  expect(ratioRange(Infinity, -Infinity)).toEqual([1, 10]);
  expect(ratioRange(0, 0)).toEqual([1, 10]);
});
