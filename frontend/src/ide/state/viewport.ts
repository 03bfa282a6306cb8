/** The part of an account that its charts show, fetched again at the right detail after a zoom. */

import { signal } from "@preact/signals";
import { Link } from "../../charts/link";
import type { Span } from "../../charts/span";
import { UTC } from "../../clock";
import { api, faultOf, isKind } from "../api/client";
import type { Charted, Job } from "../api/types";
import type { Slot } from "./slot";

const LEAST_BARS = 12;

export type AccountKind = "run" | "walkforward" | "evolve";

export class Viewport<K extends AccountKind> {
  readonly link = new Link(true);
  readonly chart = signal<Charted | null>(null);
  readonly zoomed = signal(false);
  /** Why zooming brings no more detail. */
  readonly problem = signal<string | null>(null);
  /** The plots' width in pixels. */
  columns = 900;

  /** The whole account, to fall back on. */
  private overview: Charted | null = null;
  /** The job that `chart` is of. */
  private jobId: string | null = null;
  private loading = false;

  constructor(private readonly slot: Slot<K>) {
    slot.prepare = (job) => this.prepare(job);
    this.link.onZoom = () => {
      this.zoomed.value = this.link.zoomed !== null;
      void this.refetch();
    };
  }

  /** Shows an account from its start, or none. */
  reset(chart: Charted | null): void {
    this.jobId = null;
    this.show(chart, null);
  }

  /** Zooms to a trade, with some bars on each side. */
  focus([from, to]: Span): void {
    const margin = Math.max((to - from) * 0.6, this.link.least * 2);
    this.link.shaded = [from, to];
    this.link.zoom([from - margin, to + margin]);
  }

  private load(id: string, span: Span | null): Promise<Charted> {
    const columns = Math.min(Math.max(Math.round(this.columns), 100), 4096);
    return api.chart(
      id,
      span ? { from: Math.floor(span[0]), to: Math.ceil(span[1]), columns } : { columns },
    );
  }

  private async prepare({ id, result, history }: Job<K>): Promise<() => void> {
    if (result?.kind === "evolve" && !result.best) return () => this.reset(null);
    // Only its verdict is new.
    if (id === this.jobId) return () => {};
    let span = this.link.zoomed;
    try {
      let chart = await this.load(id, span);
      if (span && String(chart.whole) !== String(this.link.whole)) {
        span = null;
        chart = await this.load(id, span);
      }
      return () => {
        const hasMoved =
          span !== this.link.zoomed && String(chart.whole) === String(this.link.whole);
        this.jobId = id;
        this.show(chart, span, hasMoved ? this.link.zoomed : span);
        if (hasMoved) void this.refetch();
      };
    } catch (error) {
      if (!isKind(error, "gone")) throw error;
      const kept = history === null ? null : await api.kept(history).catch(() => null);
      return () => this.reset(kept?.chart ?? null);
    }
  }

  private show(chart: Charted | null, fetched: Span | null, zoomed = fetched): void {
    this.overview = fetched ? null : chart;
    Object.assign(this.link, { whole: chart?.whole ?? null, zoomed, shaded: null });
    this.link.clock = chart?.clock ?? UTC;
    if (chart && !fetched) {
      this.link.least = (LEAST_BARS * (chart.whole[1] - chart.whole[0])) / Math.max(chart.bars, 1);
    }
    this.zoomed.value = zoomed !== null;
    this.problem.value = null;
    this.chart.value = chart;
  }

  /** One request at a time, and then another if the view has moved meanwhile. */
  private async refetch(): Promise<void> {
    if (this.loading) return;
    const [span, jobId, whole] = [this.link.zoomed, this.jobId, this.link.whole];
    const isCurrent = () => jobId === this.jobId && whole === this.link.whole;
    this.loading = true;
    try {
      const chart =
        (!span && this.overview) || (await this.slot.details((id) => this.load(id, span)));
      if (isCurrent()) {
        this.chart.value = chart;
        this.problem.value = null;
      }
    } catch (error) {
      if (isCurrent()) {
        this.chart.value = this.overview ?? this.chart.peek();
        this.problem.value = faultOf(error).message;
      }
    }
    this.loading = false;
    if (this.link.whole && (span !== this.link.zoomed || !isCurrent())) await this.refetch();
  }
}
