/** Made-up hourly bars from 2024, the same every time. */

export function walk(count: number, seed = 1): { time: number; prices: number[] }[] {
  let [state, last] = [seed, 100];
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  return Array.from({ length: count }, (_, bar) => {
    const open = last;
    last = 100 + 10 * Math.sin(bar / 23) + 6 * Math.sin(bar / 171) + 4 * random();
    const prices = [open, Math.max(open, last) + random(), Math.min(open, last) - random(), last];
    return {
      time: Date.UTC(2024, 0, 1, bar),
      prices: prices.map((price) => Number(price.toFixed(2))),
    };
  });
}

export const csv = (bars: ReturnType<typeof walk>) =>
  [
    "time,open,high,low,close,volume",
    ...bars.map(({ time, prices }) => `${new Date(time).toISOString()},${prices},10`),
    "",
  ].join("\n");
