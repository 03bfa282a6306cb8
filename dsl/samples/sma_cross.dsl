# Long from the bar a fast average crosses above a slow one until it crosses back, with a stop.
param fast = 20 in [5, 100] step 5
param slow = 100 in [20, 400] step 20
param stop = 0.02 in [0.01, 0.05] step 0.01
require fast < slow

let quick = sma(close, fast)
let steady = sma(close, slow)

enter_long when crossover(quick, steady)
exit_long when crossunder(quick, steady)
set stop_loss = stop
