# Long while a fast Arnaud Legoux average is above a slow one.
param fast = 20 in [5, 100] step 5
param slow = 100 in [20, 400] step 20
# Nearer 1 follows the price more closely; nearer 0.5 is smoother.
param offset = 0.85 in [0.55, 0.95] step 0.1
require fast < slow

let lead = alma(close, fast, offset, 6) - alma(close, slow, offset, 6)

enter_long when lead > 0
exit_long when lead < 0
