/** Candles, with the trades' entries and exits, and lines over them. */

import uPlot from "uplot";
import { el } from "../dom";
import { colour, hueAt, type LiveChart } from "./chart";
import { line, mount, overTime, type Place } from "./plot";
import type { Plotted } from "./series";
import { lastUpTo } from "./span";

/** Times are in seconds. A candle may stand for many bars. */
export type Candles = Record<"time" | "open" | "high" | "low" | "close", number[]>;

export interface TradeMark {
  short: boolean;
  won: boolean;
  /** A time and a price. */
  entry: [number, number];
  exit: [number, number];
}

export interface Prices {
  candles: Candles;
  trades: TradeMark[];
  /** An update keeps their number and their labels. */
  overlays?: { label: string; lines: Plotted }[];
}

const PRICES = ["open", "high", "low", "close"] as const;

export function priceChart(
  host: HTMLElement,
  prices: Prices,
  place: Place = {},
): LiveChart<Prices> {
  let now = prices;
  // The series only give the legend its values and the scale its range.
  const series = [
    ...PRICES.map((name) => ({ ...line(name, "muted", "price"), class: "unmarked" })),
    ...(prices.overlays ?? []).map(({ label }, at) => line(label, hueAt(at), "price")),
  ].map((one) => ({ ...one, paths: () => null }));
  const options = overTime(340, "price", series, place);
  options.cursor = { ...options.cursor, points: { show: false } };
  const draw = (plot: uPlot) => {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    drawCandles(plot, now.candles);
    now.overlays?.forEach(({ lines }, at) => {
      if (plot.series[1 + PRICES.length + at]?.show) drawOverlay(plot, lines, at);
    });
    drawTrades(plot, now.trades);
    ctx.restore();
  };
  options.hooks = { draw: [draw] };
  const shapes = ["▲ long", "▼ short", "● exit"].map((words) => el("span", "", words));
  const key = el("p", "key", ...shapes, el("span", "gain", "■ won"), el("span", "loss", "■ lost"));
  const columns = (next: Prices) => {
    now = next;
    const { candles, overlays = [] } = now;
    key.style.display = now.trades.length > 0 ? "" : "none";
    const atCandles = ({ time, values }: Plotted) =>
      candles.time.map((when) => values[0]?.[lastUpTo(time, when)] ?? null);
    const over = overlays.map(({ lines }) => atCandles(lines));
    return [candles.time, ...PRICES.map((name) => candles[name]), ...over];
  };
  const chart = mount(host, options, prices, columns, place.link);
  host.append(key);
  return {
    update: chart.update,
    destroy() {
      chart.destroy();
      key.remove();
    },
  };
}

/** A thinned line has times of its own, so uPlot cannot draw it as a series of the candles. */
function drawOverlay(plot: uPlot, { time, values: [values = []] }: Plotted, at: number): void {
  const { ctx } = plot;
  ctx.strokeStyle = colour(hueAt(at));
  ctx.lineWidth = uPlot.pxRatio;
  ctx.lineJoin = "round";
  ctx.beginPath();
  values.forEach((value, point) => {
    if (value === null) return;
    const [x, y] = [plot.valToPos(time[point] ?? 0, "x", true), plot.valToPos(value, "y", true)];
    if (values[point - 1] === null) ctx.moveTo(x, y);
    else ctx.lineTo(x, y);
  });
  ctx.stroke();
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
  const size = (shown.length > 400 ? 2 : shown.length > 30 ? 3.5 : 5.5) * uPlot.pxRatio;
  const place = ([time, price]: [number, number]) =>
    [plot.valToPos(time, "x", true), plot.valToPos(price, "y", true)] as const;
  const [gain, loss, paper] = [colour("gain"), colour("loss"), colour("surface")];
  for (const trade of shown) {
    const [[x, y], [endX, endY]] = [place(trade.entry), place(trade.exit)];
    const base = y + (trade.short ? -2 : 2) * size;
    ctx.fillStyle = trade.won ? gain : loss;
    ctx.strokeStyle = ctx.fillStyle;
    ctx.lineWidth = uPlot.pxRatio;
    ctx.beginPath();
    ctx.moveTo(x, y);
    ctx.lineTo(endX, endY);
    ctx.stroke();
    ctx.beginPath();
    ctx.moveTo(x, y);
    ctx.lineTo(x - size, base);
    ctx.lineTo(x + size, base);
    ctx.closePath();
    ctx.moveTo(endX + size * 0.6, endY);
    ctx.arc(endX, endY, size * 0.6, 0, 2 * Math.PI);
    if (shown.length <= 400) {
      // A rim parts it from the candle behind.
      ctx.strokeStyle = paper;
      ctx.lineWidth = 2 * uPlot.pxRatio;
      ctx.stroke();
    }
    ctx.fill();
  }
}
