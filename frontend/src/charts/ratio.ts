/** An axis on which equal ratios take equal room. */

/** With a margin, and some height even where nothing moves. */
export function ratioRange(min: number, max: number): [number, number] {
  if (!(min > 0 && max >= min && Number.isFinite(max))) return [1, 10];
  const margin = Math.max((max / min) ** 0.05, 1.001);
  return [min / margin, max * margin];
}

/** Round values at even ratios. uPlot's own need a power of ten, which most accounts never span. */
export function ratioTicks(min: number, max: number, count: number): number[] {
  const ratio = (max / min) ** (1 / count);
  return Array.from({ length: count }, (_, at) => {
    const value = min * ratio ** (at + 0.5);
    const unit = 10 ** Math.floor(Math.log10(value * (1 - ratio ** -0.5)));
    return Number((Math.round(value / unit) * unit).toPrecision(12));
  });
}
