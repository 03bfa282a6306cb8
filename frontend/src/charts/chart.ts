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

/** One that takes new data in place, and so keeps its cursor, focus and zoom. */
export interface LiveChart<Data> extends Chart {
  update(data: Data): void;
}

/** For lines that are neither gain nor loss. */
export const HUES = ["violet", "teal", "gold", "rose"] as const;

export type Colour =
  | ("text" | "muted" | "grid" | "surface" | "neutral" | "accent" | "gain" | "loss")
  | (typeof HUES)[number];

export const hueAt = (at: number): Colour => HUES[at % HUES.length] ?? "accent";

const root = document.documentElement;
const scheme = matchMedia("(prefers-color-scheme: dark)");
const colours = new Map<string, string>();

/** A colour of the theme as it is now, as `#rrggbb`. */
export function colour(name: Colour): string {
  const key = `${name} ${root.dataset.theme} ${scheme.matches}`;
  const known = colours.get(key);
  if (known) return known;
  // Only an element resolves `light-dark`, and only a canvas writes the result in hex.
  const probe = root.appendChild(document.createElement("canvas"));
  probe.style.color = `var(--${name})`;
  const pen = probe.getContext("2d") ?? { fillStyle: "" };
  pen.fillStyle = getComputedStyle(probe).color;
  probe.remove();
  colours.set(key, pen.fillStyle);
  return pen.fillStyle;
}

export const FAMILY =
  'Inter, -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
export const FONT = `11px ${FAMILY}`;

/** Calls `draw` now, and whenever the width or the theme changes. It returns how to stop. */
export function keepDrawn(host: HTMLElement, draw: (width: number) => void): () => void {
  let width = host.clientWidth;
  const redraw = () => draw(width);
  const resizing = new ResizeObserver(() => {
    if (host.clientWidth === width) return;
    width = host.clientWidth;
    redraw();
  });
  const choosing = new MutationObserver(redraw);
  redraw();
  resizing.observe(host);
  choosing.observe(root, { attributeFilter: ["data-theme"] });
  scheme.addEventListener("change", redraw);
  return () => {
    resizing.disconnect();
    choosing.disconnect();
    scheme.removeEventListener("change", redraw);
  };
}
