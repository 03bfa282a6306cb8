/** The clock on which the times of some bars are shown. */

import { lastUpTo } from "./charts/span";

export interface Clock {
  /** A zone, or what to call times that have none. */
  name: string;
  /** Rising times in seconds at which it changes. */
  changes: number[];
  /** The seconds that it is ahead of UTC: before the first change, and after each. */
  offsets: number[];
}

export const UTC: Clock = { name: "UTC", changes: [], offsets: [0] };

/** What the clock shows at a time, as the time at which UTC shows the same. */
export function onWall(seconds: number, { changes, offsets }: Clock = UTC): number {
  return seconds + (offsets[lastUpTo(changes, seconds) + 1] ?? 0);
}
