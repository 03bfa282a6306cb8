/** Colours for scores: the theme's gain above a centre, and its loss below. */

export interface Scale {
  lo: number;
  hi: number;
  /** From -1 for the worst loss to 1 for the best gain. */
  strength(value: number): number;
}

/**
 * Centred on 0 if the values have both signs, with each side stretched over its own range, so that
 * a few large losses do not wash out the gains. Values of one sign use one colour.
 */
export function scaleOf(values: (number | null)[], lowestWins = false): Scale {
  let [lo, hi] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null) [lo, hi] = [Math.min(lo, value), Math.max(hi, value)];
  }
  const share = (value: number) => (hi > lo ? (value - lo) / (hi - lo) : 0.5);
  const strength = (value: number) => {
    if (lowestWins) return 1 - share(value);
    if (lo > 0) return 0.1 + 0.9 * share(value);
    if (hi < 0) return -1 + 0.9 * share(value);
    return value === 0 ? 0 : value / (value > 0 ? hi : -lo);
  };
  return { lo, hi, strength };
}

/** A CSS colour. It follows the theme by itself, unless `named` gives fixed colours. */
export function shade(
  strength: number,
  named = (name: "gain" | "loss" | "neutral") => `var(--${name})`,
): string {
  const percent = Math.round(Math.abs(strength) * 100);
  return `color-mix(in oklab, ${named(strength < 0 ? "loss" : "gain")} ${percent}%, ${named("neutral")})`;
}
