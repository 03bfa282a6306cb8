# Buys a dip in a blend of two signals. No two rows have one weight, so each smooths its own blend.
param window = 100 in [20, 300] step 1
param weight = 0.5 in [0.1, 0.9]
param smooth = 10 in [2, 50] step 1
param level = 1 in [0.5, 2]

let z = (close - sma(close, window)) / stddev(close, window)
let strength = (rsi(close, 14) - 50) / 10
let blend = sma(weight * z + (1 - weight) * strength, smooth)

enter_long when blend < -level
exit_long when blend > 0
set stop_loss = 0.02
set take_profit = 0.01
