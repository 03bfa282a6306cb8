# Buys a close above the recent high, and leaves below the recent low or on a trailing stop.
param entry = 120 in [20, 400] step 20
param leave = 60 in [10, 200] step 10
param trail = 6 in [2, 10] step 2
require leave <= entry

# The lag leaves this bar out: a close is never above its own high.
enter_long when close > highest(high, entry)[1]
exit_long when close < lowest(low, leave)[1]
set trail_stop = trail * atr(14) / close
