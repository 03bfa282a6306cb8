# Trades either way with the trend, and leaves on a turn, a time limit or a trail set by the ATR.
param fast = 12 in [4, 60] step 1
param slow = 120 in [61, 400] step 1
param look = 14 in [5, 40] step 1
param mult = 6 in [2, 12]
param hold = 300 in [50, 2000] step 1

let drift = ema(close, fast) - ema(close, slow)
let strength = rsi(close, look)
let overdue = bars_held > hold

enter_long when drift > 0 and crossover(strength, 60)
exit_long when drift < 0 or overdue
enter_short when drift < 0 and crossunder(strength, 40)
exit_short when drift > 0 or overdue
set trail_stop = mult * atr(look) / close
set size = 0.5
