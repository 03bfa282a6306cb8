param fast = 2 in [2, 4] step 1
param slow = 6 in [5, 7] step 1
enter_long when crossover(sma(close, fast), sma(close, slow))
exit_long when crossunder(sma(close, fast), sma(close, slow))
plot sma(close, slow)
