import { expect, test } from "vitest";
import { cellOf, moved, ticks, valuesAt } from "./cells";

const map = {
  axes: [
    [0.1, 0.2, 0.3],
    [10, 20],
  ],
};

test("every cell is found from its values, also after rounding to 32 bits", () => {
  const cells = [0, 1, 2, 3, 4, 5];
  expect(cells.map((cell) => cellOf(map, valuesAt(map, cell).map(Math.fround)))).toEqual(cells);
});

test("values off the map have no cell", () => {
  const outside = [[0, 10], [0.1, 31], [Number.NaN, 10], undefined];
  expect(outside.map((values) => cellOf(map, values))).toEqual([null, null, null, null]);
});

test("keys stop at the edges", () => {
  const keys = ["ArrowRight", "ArrowUp", "ArrowDown", "Home", "a"];
  expect(keys.map((key) => moved(map, 2, key, false))).toEqual([2, 5, 2, 0, null]);
});

test("a long axis has round labels, at their true places", () => {
  const axis = Array.from({ length: 100 }, (_, at) => 31 + 2 * at);
  expect(ticks(axis, 5)).toEqual([
    [50, 9.5],
    [100, 34.5],
    [150, 59.5],
    [200, 84.5],
  ]);
  expect(ticks([3, 7], 5)).toEqual([
    [3, 0],
    [7, 1],
  ]);
});
