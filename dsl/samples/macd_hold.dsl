# Buys when MACD crosses above its signal line, and holds for a fixed number of bars.
param fast = 12 in [6, 30] step 3
param slow = 26 in [20, 80] step 6
param signal = 9 in [3, 15] step 3
param hold = 50 in [10, 210] step 40
require fast < slow

let line = macd(close, fast, slow)

enter_long when crossover(line, ema(line, signal))
exit_long when bars_held >= hold
