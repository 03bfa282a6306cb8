# Long while one ALMA is above another. Its short windows trade very often.
param fast = 20 in [5, 200] step 1
param slow = 100 in [10, 400] step 1
require fast < slow

let quick = alma(close, fast, 0.85, 6)
let steady = alma(close, slow, 0.85, 6)

enter_long when quick > steady
exit_long when quick < steady
