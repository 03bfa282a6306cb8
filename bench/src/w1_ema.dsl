# W1 with exponential averages.
param fast = 20 in [4, 200]
param slow = 100 in [20, 800]
param stop = 0.02 in [0.005, 0.1]

let quick = ema(close, fast)
let steady = ema(close, slow)

enter_long when crossover(quick, steady)
exit_long when crossunder(quick, steady)
set stop_loss = stop
