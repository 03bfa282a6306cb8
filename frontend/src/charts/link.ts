/** One cursor and one span of time for several charts, and the gestures that change the span. */

import type uPlot from "uplot";
import { UTC } from "../clock";
import { colour } from "./chart";
import { type Span, scaled, shifted, within } from "./span";

let links = 0;

/** A wheel that was scrolling the page this lately goes on doing so over a chart. */
const SCROLL_MS = 400;
let scrolledAt = -Infinity;
addEventListener("scroll", ({ timeStamp }) => (scrolledAt = timeStamp), true);

export class Link {
  private readonly key = `link-${links++}`;
  private readonly plots = new Set<uPlot>();
  /** All that there is to see, in seconds, if the charts may hold only a part of it. */
  whole: Span | null = null;
  /** What the charts show times on. A chart takes its name when it is made. */
  clock = UTC;
  /** The shortest span to show. */
  least = 0;
  zoomed: Span | null = null;
  /** A span to shade in every chart. */
  shaded: Span | null = null;
  onZoom?: () => void;

  /** Unless `wheel` is set, the wheel is left to the page. */
  constructor(private readonly wheel = false) {}

  get view(): Span | null {
    return this.zoomed ?? this.whole;
  }

  join(plot: uPlot): () => void {
    this.plots.add(plot);
    return () => this.plots.delete(plot);
  }

  /** Shows a span, or all with null. */
  zoom(span: Span | null): void {
    const whole = this.extent();
    const [from, to] = span ? within(span, whole, this.least) : whole;
    this.zoomed = from > whole[0] || to < whole[1] ? [from, to] : null;
    for (const plot of this.plots) plot.setData(plot.data);
    this.onZoom?.();
  }

  scale(factor: number, share?: number): void {
    const [from, to] = this.zoomed ?? this.extent();
    this.zoom(scaled([from, to], Math.max(factor, this.least / (to - from)), share));
  }

  shift(share: number): void {
    if (this.zoomed) this.zoom(shifted(this.zoomed, share));
  }

  private extent(): Span {
    if (this.whole) return this.whole;
    const ends = [...this.plots].flatMap(({ data: [time] }) => [time[0], time[time.length - 1]]);
    const times = ends.filter((time) => time !== undefined);
    return [Math.min(...times), Math.max(...times)];
  }

  cursor(): uPlot.Cursor {
    return {
      sync: { key: this.key, setSeries: false, filters: { pub: (type) => type === "mousemove" } },
      drag: { setScale: false, dist: 4 },
      bind: {
        dblclick: () => () => {
          this.zoom(null);
          return null;
        },
        mousedown: (_plot, _target, select) => (event) => {
          if (event.button === 0 && !event.shiftKey) select(event);
          return null;
        },
      },
    };
  }

  plugin(): uPlot.Plugin {
    const setSelect = (plot: uPlot) => {
      const { left, width } = plot.select;
      for (const one of this.plots) one.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      if (width > 0) this.zoom([plot.posToVal(left, "x"), plot.posToVal(left + width, "x")]);
    };
    const init = (plot: uPlot) => {
      // uPlot's own listeners are passive, and so cannot stop the browser selecting or scrolling.
      plot.over.addEventListener("mousedown", (event) => {
        if (event.shiftKey || event.button === 1) this.pan(plot, event);
      });
      if (!this.wheel) return;
      plot.over.addEventListener("wheel", (event) => this.turn(plot, event), { passive: false });
    };
    return { hooks: { init, setSelect, drawAxes: (plot) => this.shade(plot) } };
  }

  private pan(plot: uPlot, start: MouseEvent): void {
    start.preventDefault();
    const [from, until] = [this.zoomed, new AbortController()];
    if (!from) return;
    const move = ({ clientX }: MouseEvent) =>
      this.zoom(shifted(from, (start.clientX - clientX) / plot.over.clientWidth));
    addEventListener("mousemove", move, until);
    addEventListener("mouseup", () => until.abort(), until);
  }

  private turn(plot: uPlot, event: WheelEvent): void {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    const { left, width } = plot.over.getBoundingClientRect();
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) this.shift((across || down) / width);
    else if (event.ctrlKey) this.scale(Math.exp(down * 0.005), (event.clientX - left) / width);
    // With nothing to zoom out of, the wheel is the way to what is below the charts.
    else if (event.timeStamp - scrolledAt < SCROLL_MS || (down > 0 && !this.zoomed)) return;
    else this.scale(Math.exp(down * 0.002), (event.clientX - left) / width);
    event.preventDefault();
  }

  private shade(plot: uPlot): void {
    if (!this.shaded) return;
    const { ctx, bbox } = plot;
    const [from = 0, to = 0] = this.shaded.map((time) =>
      Math.min(Math.max(plot.valToPos(time, "x", true), bbox.left), bbox.left + bbox.width),
    );
    ctx.save();
    ctx.fillStyle = `${colour("accent")}1c`;
    ctx.fillRect(from, bbox.top, to - from, bbox.height);
    ctx.restore();
  }
}
