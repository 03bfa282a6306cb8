param length = 400 in [250, 600] step 50
param width = 2.75 in [1, 3] step 0.25
param stop = 0.03 in [0.01, 0.08] step 0.01

let above = close > bb_upper(close, length, width)
let below = close < bb_lower(close, length, width)

enter_long when above
exit_long when below
enter_short when below
exit_short when above
set stop_loss = stop
set size = 0.5
