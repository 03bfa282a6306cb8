import { useLayoutEffect, useRef } from "preact/hooks";
import type { Chart, LiveChart } from "../../charts/chart";

interface Props<Data> {
  /** Only the first one counts: a new `key` makes another chart. */
  draw(host: HTMLElement, data: Data): Chart | LiveChart<Data>;
  data: Data;
  class?: string;
}

/** One of the shared charts. New data updates it in place, if it can take that. */
export function Drawn<Data>({ draw, data, class: className }: Props<Data>) {
  const host = useRef<HTMLDivElement>(null);
  const chart = useRef<Chart | LiveChart<Data> | null>(null);
  useLayoutEffect(() => {
    if (chart.current && "update" in chart.current) return chart.current.update(data);
    chart.current?.destroy();
    chart.current = host.current && draw(host.current, data);
  }, [data]);
  useLayoutEffect(() => () => chart.current?.destroy(), []);
  return <div class={className} ref={host} />;
}
