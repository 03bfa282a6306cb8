# Buys an oversold dip in an uptrend, and sells the bounce.
param length = 14 in [2, 20] step 2
param oversold = 30 in [10, 40] step 5
param recovered = 55 in [50, 80] step 5
param trend = 200 in [100, 400] step 100

let strength = rsi(close, length)

enter_long when strength < oversold and close > sma(close, trend)
exit_long when strength > recovered
set stop_loss = 0.03
