/**
 * What every chart shares. A chart is a function that draws plain data into an element, follows
 * its width and the theme, and gives back a `Chart`. None knows of reports, or of a server.
 */

import "uplot/dist/uPlot.min.css";
import "./charts.css";

export interface Chart {
  /** Removes it, and stops its listening. */
  destroy(): void;
}

export type Colour = "text" | "muted" | "grid" | "surface" | "accent" | "gain" | "loss";

/** A colour of the theme as it is now, as `#rrggbb`. */
export function colour(name: Colour): string {
  const probe = document.createElement("canvas").getContext("2d");
  const value = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  if (!probe) return value;
  // The build may have shortened it to a name or to three digits.
  probe.fillStyle = value;
  return probe.fillStyle;
}

export const FONT = "12px system-ui, sans-serif";

/** Calls `draw` now, and whenever the width or the theme changes. It returns how to stop. */
export function keepDrawn(host: HTMLElement, draw: (width: number) => void): () => void {
  let width = host.clientWidth;
  const redraw = () => draw(width);
  const resizing = new ResizeObserver(() => {
    if (host.clientWidth === width) return;
    width = host.clientWidth;
    redraw();
  });
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  redraw();
  resizing.observe(host);
  scheme.addEventListener("change", redraw);
  return () => {
    resizing.disconnect();
    scheme.removeEventListener("change", redraw);
  };
}
