/** An account over time: price with trades, plots, equity and drawdown, under one cursor and zoom. */

import { Maximize2, ZoomIn, ZoomOut } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { hueAt } from "../../charts/chart";
import { drawdownChart, equityChart } from "../../charts/equity";
import { priceChart } from "../../charts/price";
import { seriesChart } from "../../charts/series";
import { format } from "../../format";
import type { Charted } from "../api/types";
import { count } from "../logic/words";
import { logEquity } from "../state/session";
import type { AccountKind, Viewport } from "../state/viewport";
import { IconButton, Segments } from "../ui/Buttons";
import { Drawn } from "../ui/Drawn";
import { Card } from "../ui/Text";

/** What the axis and the padding take of a chart's width. */
const MARGINS_PX = 108;
/** What the bars, the metrics and the charts' titles take of the window's height. */
const CHROME_PX = 345;

function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <figure class="panel" aria-label={title}>
      <figcaption>{title}</figcaption>
      {children}
    </figure>
  );
}

function Stack<K extends AccountKind>({
  viewport,
  chart,
}: {
  viewport: Viewport<K>;
  chart: Charted;
}) {
  const [{ link }, host] = [viewport, useRef<HTMLDivElement>(null)];
  useLayoutEffect(() => {
    const watch = new ResizeObserver(([seen]) => {
      if (seen?.contentRect.width) viewport.columns = seen.contentRect.width - MARGINS_PX;
    });
    if (host.current) watch.observe(host.current);
    return () => watch.disconnect();
  }, [viewport]);
  const prices = useMemo(
    () => ({
      candles: chart.candles,
      trades: chart.marks,
      overlays: chart.plots.filter((plot) => plot.overlay),
    }),
    [chart],
  );
  const place = (share: number, bare = true) => ({
    link,
    bare,
    height: Math.round(share * Math.max(innerHeight - CHROME_PX, 380)) + (bare ? 0 : 18),
  });
  const keys: Record<string, () => void> = {
    "+": () => link.scale(0.5),
    "=": () => link.scale(0.5),
    "-": () => link.scale(2),
    "0": () => link.zoom(null),
    ArrowLeft: () => link.shift(-0.2),
    ArrowRight: () => link.shift(0.2),
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };
  return (
    <div
      class="stack"
      ref={host}
      role="application"
      aria-label="Charts. Plus and minus zoom, the arrow keys pan, and 0 shows all"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it has keys of its own.
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <Panel title="Price">
        <Drawn
          key={prices.overlays.map(({ label }) => label).join("\n")}
          data={prices}
          draw={(at, data) => priceChart(at, data, place(0.54))}
        />
      </Panel>
      {chart.plots
        .filter((plot) => !plot.overlay)
        .map(({ label, lines }, at) => (
          <Panel key={`${at} ${prices.overlays.length}`} title={label}>
            <Drawn
              data={lines}
              draw={(on, data) =>
                seriesChart(on, data, { ...place(0.18), hue: hueAt(prices.overlays.length + at) })
              }
            />
          </Panel>
        ))}
      <Panel title={logEquity.value ? "Equity, log scale" : "Equity"}>
        <Drawn
          key={`${logEquity.value}`}
          data={chart.equity}
          draw={(at, data) => equityChart(at, data, { ...place(0.27), log: logEquity.value })}
        />
      </Panel>
      <Panel title="Drawdown">
        <Drawn
          data={chart.drawdown}
          draw={(at, data) => drawdownChart(at, data, place(0.18, false))}
        />
      </Panel>
    </div>
  );
}

export function Account<K extends AccountKind>({
  title,
  viewport,
}: {
  title: string;
  viewport: Viewport<K>;
}) {
  const [chart, { link }] = [viewport.chart.value, viewport];
  if (!chart) return null;
  const zoomed = viewport.zoomed.value;
  const [from, to] = (link.view ?? chart.whole).map((time) =>
    format(Math.round(time), "time", link.clock).slice(0, zoomed ? 16 : 10),
  );
  const marked =
    chart.marks.length < chart.trades
      ? `, the largest ${format(chart.marks.length, "count")} marked`
      : "";
  return (
    <Card
      title={title}
      note={`${from} to ${to} · ${count(chart.bars, "bar")} · ${count(chart.trades, "trade")}${marked}`}
      actions={
        <div class="zoom">
          <Segments
            label="Scale of equity"
            value={logEquity.value}
            options={[
              [false, "Linear"],
              [true, "Log"],
            ]}
            onChange={(log) => {
              logEquity.value = log;
            }}
          />
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => link.scale(0.5)} />
          <IconButton
            icon={ZoomOut}
            label="Zoom out"
            disabled={!zoomed}
            onClick={() => link.scale(2)}
          />
          <IconButton
            icon={Maximize2}
            label="Show all"
            disabled={!zoomed}
            onClick={() => link.zoom(null)}
          />
        </div>
      }
    >
      {viewport.problem.value && (
        <p class="hint" role="status">
          Zooming shows no more detail. {viewport.problem.value}
        </p>
      )}
      <Stack key={link.clock.name} viewport={viewport} chart={chart} />
    </Card>
  );
}
