import { expect, test } from "vitest";
import { format, tick } from "./format";

test("figures stay readable at any size", () => {
  expect(format(-1234567.891, "money")).toBe("-1,234,567.89");
  expect(format(3e40, "money")).toBe("3.00e+40");
  expect(format(0.00001234567, "price")).toBe("0.0000123457");
  expect(format(-0.000001, "percent")).toBe("0.00%");
  expect(format(null, "ratio")).toBe("–");
  expect(tick(0.07, "percent")).toBe("7%");
});

test("a time has only the parts that it needs", () => {
  const times = [0, 3600, 3610, 3600.25].map((seconds) => format(seconds, "time"));
  const clocks = ["", " 01:00", " 01:00:10", " 01:00:00.250"];
  expect(times).toEqual(clocks.map((clock) => `1970-01-01${clock}`));
});

test("a time is shown on its clock, on either side of a change", () => {
  const change = Date.UTC(2024, 2, 10, 7) / 1000;
  const clock = { name: "America/New_York", changes: [change], offsets: [-18_000, -14_400] };
  expect(format(change - 60, "time", clock)).toBe("2024-03-10 01:59");
  expect(format(change, "time", clock)).toBe("2024-03-10 03:00");
});
