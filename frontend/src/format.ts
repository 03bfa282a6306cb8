/** Numbers and times for reading. What is absent is a dash. */

import { type Clock, onWall } from "./clock";

export type Value = number | string | null | undefined;

const fixed = (value: number, places: number) =>
  Math.abs(value) >= 1e12
    ? value.toExponential(2)
    : value.toLocaleString("en-US", {
        minimumFractionDigits: places,
        maximumFractionDigits: places,
        signDisplay: "negative",
      });

/** At least so many significant digits, which suits any size of price. */
function significant(value: number, digits: number): string {
  if (value === 0) return "0";
  const magnitude = Math.floor(Math.log10(Math.abs(value)));
  if (magnitude < -6) return value.toExponential(digits - 1);
  return fixed(value, Math.max(0, digits - 1 - magnitude));
}

function time(seconds: number): string {
  const [date = "", clock = ""] = new Date(seconds * 1000).toISOString().split("T");
  if (clock.startsWith("00:00:00.000")) return date;
  return `${date} ${clock.replace(/(:00)?(\.000)?Z$/, "")}`;
}

const formats = {
  text: String,
  exact: String,
  flag: (value: number) => (value ? "yes" : "no"),
  count: (value: number) => fixed(value, 0),
  money: (value: number) => fixed(value, 2),
  profit: (value: number) => (value > 0 ? "+" : "") + fixed(value, 2),
  percent: (value: number) => `${fixed(value * 100, 2)}%`,
  ratio: (value: number) => (Math.abs(value) < 0.1 ? significant(value, 2) : fixed(value, 2)),
  price: (value: number) => significant(value, 6),
  time,
};

export type Format = keyof typeof formats;

export function format(value: Value, how: Format, clock?: Clock): string {
  if (value === null || value === undefined) return "–";
  if (typeof value === "string") return value;
  return formats[how](how === "time" ? onWall(value, clock) : value);
}

/** A label for an axis: short, and without trailing zeros. */
export function tick(value: number, how: Format = "exact"): string {
  if (how === "percent") return `${tick(value * 100)}%`;
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-5)) return Number(value.toPrecision(4)).toExponential();
  return (value + 0).toLocaleString("en-US", { maximumSignificantDigits: 7 });
}
