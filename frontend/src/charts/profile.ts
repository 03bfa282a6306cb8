/** A score over one param, as a line. */

import { cellOf, type HeatMap, type HeatOptions, moved } from "./cells";
import { colour, type LiveChart } from "./chart";
import { line, mount, numberAxis, type Options } from "./plot";

export function profile(host: HTMLElement, first: HeatMap, how: HeatOptions): LiveChart<HeatMap> {
  let map = first;
  const filter = () =>
    [cellOf(map, map.marked), cellOf(map, map.current)].filter((cell) => cell !== null);
  const points = { show: false, size: 12, width: 2, stroke: () => colour("text"), filter };
  const options: Options = {
    height: Number.parseInt(getComputedStyle(host).getPropertyValue("--line-height"), 10) || 260,
    padding: [8, 36, 0, 0],
    scales: { x: { time: false } },
    cursor: { y: false, drag: { x: !how.onPick } },
    axes: [numberAxis("exact", 32), numberAxis(how.format)],
    series: [{ label: map.params[0] }, { ...line(how.score, "accent", how.format), points }],
  };
  const chart = mount(host, options, first, (next) => {
    map = next;
    return [map.axes[0], map.scores];
  });
  if (!how.onPick) return chart;

  const { plot } = chart;
  const pick = (cell?: number | null) =>
    typeof cell === "number" && map.scores[cell] !== null && how.onPick?.(cell);
  plot.over.role = "application";
  plot.over.tabIndex = 0;
  plot.over.ariaLabel = `${how.score} by ${map.params[0]}. Arrow keys move between the values`;
  plot.over.style.cursor = "pointer";
  plot.over.onclick = () => void pick(plot.cursor.idx);
  plot.over.onkeydown = (event) => {
    const cell = plot.cursor.idx ?? cellOf(map, map.current) ?? 0;
    const next = moved(map, cell, event.key, event.shiftKey);
    if (next !== null) {
      plot.setCursor({ left: Math.max(0, plot.valToPos(map.axes[0]?.[next] ?? 0, "x")), top: 1 });
    } else if (event.key === "Enter" || event.key === " ") pick(cell);
    else return;
    event.preventDefault();
  };
  return chart;
}
