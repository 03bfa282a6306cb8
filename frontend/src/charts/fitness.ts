/** A search's fitness by generation. */

import { colour, type LiveChart } from "./chart";
import { axis, line, mount, numberAxis, type Options } from "./plot";

export interface Progress {
  generations: { generation: number; best: number | null; mean: number | null }[];
  /** How many there will be, so that the axis stays still. */
  planned: number;
}

export function fitnessChart(host: HTMLElement, progress: Progress): LiveChart<Progress> {
  let { planned } = progress;
  const dots = (hue: "accent" | "muted") => ({ show: true, size: 5, fill: () => colour(hue) });
  const options: Options = {
    height: 200,
    padding: [8, 24, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { x: { time: false, range: (plot) => [plot.data[0][0] ?? 1, Math.max(2, planned)] } },
    axes: [
      axis({ size: 32, incrs: [1, 2, 5, 10, 20, 50, 100, 500, 1000] }),
      numberAxis("ratio", 52),
    ],
    series: [
      { label: "generation" },
      { ...line("mean", "muted", "ratio"), points: dots("muted") },
      { ...line("best", "accent", "ratio"), points: dots("accent") },
    ],
  };
  return mount(host, options, progress, ({ generations, ...next }) => {
    planned = Math.max(next.planned, generations.length);
    const column = (key: "generation" | "mean" | "best") => generations.map((one) => one[key]);
    return [column("generation"), column("mean"), column("best")];
  });
}
