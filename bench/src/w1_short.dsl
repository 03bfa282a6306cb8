# W1 on the short side.
param fast = 20 in [4, 200]
param slow = 100 in [20, 800]
param stop = 0.02 in [0.005, 0.1]

let quick = sma(close, fast)
let steady = sma(close, slow)

enter_short when crossunder(quick, steady)
exit_short when crossover(quick, steady)
set stop_loss = stop
