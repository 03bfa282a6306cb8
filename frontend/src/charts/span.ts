/** The arithmetic of zooming along an axis. */

export type Span = [from: number, to: number];

/** Moves `span` inside `whole`, keeping its length if it fits and is at least `least`. */
export function within([from, to]: Span, [first, last]: Span, least = 0): Span {
  const length = Math.max(to - from, least);
  if (length >= last - first) return [first, last];
  const start = Math.min(Math.max((from + to - length) / 2, first), last - length);
  return [start, start + length];
}

/** `factor` times as long, with the point that is `share` of the way along staying put. */
export function scaled([from, to]: Span, factor: number, share = 0.5): Span {
  const pivot = from + share * (to - from);
  return [pivot - (pivot - from) * factor, pivot + (to - pivot) * factor];
}

/** Later by `share` of its length. */
export function shifted([from, to]: Span, share: number): Span {
  return [from + share * (to - from), to + share * (to - from)];
}

/** The index of the last of some rising values that is at most `value`, or -1. */
export function lastUpTo(rising: number[], value: number): number {
  let [lo, hi] = [0, rising.length];
  while (lo < hi) {
    const middle = (lo + hi) >> 1;
    if ((rising[middle] ?? 0) <= value) lo = middle + 1;
    else hi = middle;
  }
  return lo - 1;
}
