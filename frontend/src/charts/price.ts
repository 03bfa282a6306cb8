/** Candles, with the trades' entries and exits. */

import uPlot from "uplot";
import { el } from "../dom";
import { type Chart, colour } from "./chart";
import { type Link, line, mount, overTime } from "./plot";

/** Times are in seconds. A candle may stand for many bars. */
export type Candles = Record<"time" | "open" | "high" | "low" | "close", number[]>;

export interface TradeMark {
  short: boolean;
  won: boolean;
  /** A time and a price. */
  entry: [number, number];
  exit: [number, number];
}

const PRICES = ["open", "high", "low", "close"] as const;

export function priceChart(
  host: HTMLElement,
  candles: Candles,
  trades: TradeMark[],
  link?: Link,
): Chart {
  // The series only give the legend its values and the scale its range.
  const series = PRICES.map((name) => ({ ...line(name, "muted", "price"), paths: () => null }));
  const options = overTime(340, "price", series, link);
  options.cursor = { ...options.cursor, points: { show: false } };
  options.legend = { markers: { show: false } };
  const draw = (plot: uPlot) => {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    drawCandles(plot, candles);
    drawTrades(plot, trades);
    ctx.restore();
  };
  options.hooks = { draw: [draw] };
  const chart = mount(host, options, [candles.time, ...PRICES.map((name) => candles[name])], link);
  const key = el("p", "key", el("span", "gain", "▲ won"), el("span", "loss", "▲ lost"));
  if (trades.length > 0) host.append(key);
  return {
    destroy() {
      chart.destroy();
      key.remove();
    },
  };
}

function drawCandles(plot: uPlot, candles: Candles): void {
  const { ctx } = plot;
  const [first = 0, last = 0] = plot.series[0]?.idxs ?? [];
  const thin = Math.max(1, Math.round(uPlot.pxRatio));
  const body = Math.min(12 * thin, Math.floor((0.7 * plot.bbox.width) / (last - first + 1)));
  const [ink, paper] = [colour("muted"), colour("surface")];
  for (let at = first; at <= last; at++) {
    const x = Math.round(plot.valToPos(candles.time[at] ?? 0, "x", true));
    const [open = 0, high = 0, low = 0, close = 0] = PRICES.map((name) =>
      Math.round(plot.valToPos(candles[name][at] ?? 0, "y", true)),
    );
    ctx.fillStyle = ink;
    ctx.fillRect(x, high, thin, Math.max(thin, low - high));
    if (body < 3 * thin) continue;
    const half = Math.floor((body - thin) / 2);
    const [top, height] = [Math.min(open, close), Math.max(thin, Math.abs(close - open))];
    ctx.fillRect(x - half, top, 2 * half + thin, height);
    // A rise is hollow, which leaves colour to the trades.
    if (close < open && height > 2 * thin) {
      ctx.fillStyle = paper;
      ctx.fillRect(x - half + thin, top + thin, 2 * half - thin, height - 2 * thin);
    }
  }
}

function drawTrades(plot: uPlot, trades: TradeMark[]): void {
  const { ctx } = plot;
  const { min = 0, max = 0 } = plot.scales.x ?? {};
  const shown = trades.filter(({ entry, exit }) => exit[0] >= min && entry[0] <= max);
  const size = (shown.length > 400 ? 2 : shown.length > 80 ? 3.5 : 5) * uPlot.pxRatio;
  const place = ([time, price]: [number, number]) =>
    [plot.valToPos(time, "x", true), plot.valToPos(price, "y", true)] as const;
  const [gain, loss] = [colour("gain"), colour("loss")];
  ctx.lineWidth = uPlot.pxRatio;
  for (const trade of shown) {
    const [[x, y], [endX, endY]] = [place(trade.entry), place(trade.exit)];
    const base = y + (trade.short ? -2 : 2) * size;
    ctx.fillStyle = trade.won ? gain : loss;
    ctx.strokeStyle = ctx.fillStyle;
    ctx.beginPath();
    ctx.moveTo(x, y);
    ctx.lineTo(endX, endY);
    ctx.stroke();
    ctx.beginPath();
    ctx.moveTo(x, y);
    ctx.lineTo(x - size, base);
    ctx.lineTo(x + size, base);
    ctx.moveTo(endX, endY);
    ctx.arc(endX, endY, size * 0.6, 0, 2 * Math.PI);
    ctx.fill();
  }
}
