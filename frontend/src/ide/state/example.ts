/** What the IDE opens on. */

import type { DataRef } from "../api/types";

export const EXAMPLE_DATA: DataRef = { bars: 260_000, resample: "1h" };

export const EXAMPLE = `# Rides a trend that is strong for its noise.
# Drag a slider or edit a line: results follow.
param fast = 8 in [2, 101]
param slow = 120 in [30, 228]
param trail = 2 in [1, 8] step 0.5
require fast < slow

let quick = ema(close, fast)
let steady = ema(close, slow)
let push = (quick - steady) / atr(24)

enter_long when crossover(push, 0.5)
exit_long when push < 0
enter_short when crossunder(push, -0.5)
exit_short when push > 0
set trail_stop = trail * atr(24) / close

plot quick
plot steady
`;

export const BLANK = `param length = 50 in [10, 200]

enter_long when close > sma(close, length)
exit_long when close < sma(close, length)
`;
