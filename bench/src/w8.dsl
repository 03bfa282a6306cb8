# Trails a smoothed price with a line of its own making. No two rows share either variable.
param width = 12 in [6, 30]
param look = 60 in [20, 200] step 1
param smooth = 0.2 in [0.02, 0.5]

def trail(x, gap) {
  var line = x - gap
  let under = if(x[1] > line, max(line, x - gap), x - gap)
  let over = if(x[1] < line, min(line, x + gap), x + gap)
  line := if(x > line, under, over)
  return line
}

var price = close
price := price + smooth * (close - price)
let line = trail(price, width * atr(look))

enter_long when crossover(price, line)
exit_long when price < line
enter_short when crossunder(price, line)
exit_short when price > line
