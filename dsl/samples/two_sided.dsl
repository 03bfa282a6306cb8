# Follows the trend long and short, and reverses when the close leaves the far Bollinger band.
param length = 100 in [20, 400] step 20
param width = 2 in [1, 3] step 0.25
param stop = 0.03 in [0.01, 0.05] step 0.01

let above = close > bb_upper(close, length, width)
let below = close < bb_lower(close, length, width)

# An exit and the opposite entry on one bar fill together at the next open.
enter_long when above
exit_short when above
enter_short when below
exit_long when below
set stop_loss = stop
set size = 0.5
