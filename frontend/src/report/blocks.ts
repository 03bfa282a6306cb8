/** Draws the body of each kind of section. */

import { drawdownChart, equityChart } from "../charts/equity";
import { foldChart } from "../charts/folds";
import { heatMap } from "../charts/heat";
import { histogram } from "../charts/histogram";
import type { Link } from "../charts/link";
import { monthTable } from "../charts/months";
import { priceChart } from "../charts/price";
import { profile } from "../charts/profile";
import { seriesChart } from "../charts/series";
import type { Clock } from "../clock";
import { el } from "../dom";
import { type Format, format, type Value } from "../format";
import type { Block, Fact, Figure } from "./page";

/** `host` must be in the document, since charts take its width. */
export function drawBlock(host: HTMLElement, block: Block, link: Link): unknown {
  switch (block.kind) {
    case "code":
      return host.appendChild(el("pre", "", block.text));
    case "facts":
      return host.appendChild(facts(block.facts));
    case "figures":
      return host.appendChild(el("div", "figures", ...block.figures.map(figure)));
    case "table":
      return (
        block.rows.length > 0 && host.appendChild(table(block.columns, block.rows, link.clock))
      );
    case "equity":
      return equityChart(host, block.lines, { link });
    case "drawdown":
      return drawdownChart(host, block.lines, { link });
    case "plot":
      return seriesChart(host, block.lines, { link });
    case "price":
      return priceChart(host, block, { link });
    case "months":
      return monthTable(host.appendChild(el("div", "scrolls")), block.months);
    case "folds":
      return foldChart(host, block.folds, link.clock);
    case "heat":
      host.classList.toggle("maps", block.maps[0]?.params.length === 2);
      return block.maps.map((map) => (map.axes.length > 1 ? heatMap : profile)(host, map, block));
    case "histogram": {
      const mark = { value: block.mark, label: "real bars" };
      return histogram(
        host,
        { ...block.bins, mark },
        { format: block.format, counted: "shuffles" },
      );
    }
  }
}

export function facts(list: Fact[]): HTMLElement {
  return el(
    "dl",
    "",
    ...list.flatMap(([label, text]) => [el("dt", "", label), el("dd", "", text)]),
  );
}

function figure({ name, format: how, own, holding }: Figure): HTMLElement {
  return el(
    "div",
    "",
    el("span", "", name.replaceAll("_", " ")),
    el("strong", "", format(own, how)),
    el("span", "", `holding: ${format(holding, how)}`),
  );
}

function table(columns: [string, Format][], rows: Value[][], clock: Clock): HTMLElement {
  const side = (how: Format) => (how === "text" || how === "time" ? "words" : "");
  const line = (row: Value[]) => {
    const cells = columns.map(([, how], at) => {
      const value = row[at];
      const tone = how === "profit" && value ? (Number(value) > 0 ? "gain" : "loss") : "";
      return el("td", side(how) || tone, format(value, how, clock));
    });
    return el("tr", "", ...cells);
  };
  const head = el("tr", "", ...columns.map(([name, how]) => el("th", side(how), name)));
  const whole = el("table", "rows", el("thead", "", head), el("tbody", "", ...rows.map(line)));
  const box = el("div", "scrolls", whole);
  // So that a keyboard can scroll it.
  box.tabIndex = 0;
  return box;
}
