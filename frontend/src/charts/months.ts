/** Returns by month, a year a line. */

import { el } from "../dom";
import { format } from "../format";
import type { Chart } from "./chart";
import { shade } from "./scale";

/** A year, a month from 1 to 12, and its return. */
export type Month = [number, number, number | null];

const NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export function monthTable(host: HTMLElement, months: Month[]): Chart {
  const largest = Math.max(...months.map(([, , gain]) => Math.abs(gain ?? 0)));
  const line = (year: number) => {
    const own = months.filter((month) => month[0] === year);
    const cells = NAMES.map((_, at) => {
      const gain = own.find((month) => month[1] === at + 1)?.[2];
      if (gain === undefined) return el("td");
      const cell = el("td", "", format(gain, "percent"));
      // No darker than text can be read on.
      cell.style.background = shade(gain ? (0.55 * gain) / largest : 0);
      return cell;
    });
    const total = own.reduce((growth, [, , gain]) => growth * (1 + (gain ?? 0)), 1) - 1;
    return el(
      "tr",
      "",
      el("th", "", String(year)),
      ...cells,
      el("td", "total", format(total, "percent")),
    );
  };
  const head = el("tr", "", ...["", ...NAMES, "Year"].map((name) => el("th", "", name)));
  const years = [...new Set(months.map(([year]) => year))];
  const table = el("table", "months", el("thead", "", head), el("tbody", "", ...years.map(line)));
  host.append(table);
  return { destroy: () => table.remove() };
}
