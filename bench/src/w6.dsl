# Follows an average while its own equity curve holds up, so its indicators read trade state.
param slow = 300 in [100, 800] step 1
param give = 0.003 in [0.001, 0.02]
param memory = 200 in [50, 400] step 1

let average = sma(close, slow)
let holding_up = equity > 0.995 * ema(equity, memory)

enter_long when crossover(close, average) and holding_up
exit_long when crossunder(close, average) or crossunder(close, entry_price * (1 - give))
exit_long when equity < 0.996 * highest(equity, 60)
