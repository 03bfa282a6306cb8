"""W1 as a loop written for this one strategy, which is the fastest that Python gets."""

import numba
import numpy as np
from job import BARS_PER_YEAR, FEE, SLIPPAGE, Floats, Job

BUY = (1 + SLIPPAGE) * (1 + FEE)
SELL = (1 - SLIPPAGE) * (1 - FEE)


def backtest(
    opens: Floats, lows: Floats, closes: Floats, prefix: Floats, fast: int, slow: int, stop: float
) -> tuple[float, float, float]:
    last = len(closes) - 1

    def lead(bar: int) -> float:
        # The sign of the fast mean less the slow one, without dividing. Unsigned indices spare
        # Numba its test for counting from the end.
        end = prefix[np.uint64(bar + 1)]
        fast_sum = end - prefix[np.uint64(bar + 1 - fast)]
        return float(fast_sum * slow - (end - prefix[np.uint64(bar + 1 - slow)]) * fast)

    equity = peak = 1.0
    trough = 1.0
    returns = squares = 0.0
    bar = max(fast, slow)
    now = lead(bar - 1) if bar < last else 0.0
    while bar < last:
        before, now = now, lead(bar)
        bar += 1
        if not (now > 0 and before <= 0):
            continue

        units = equity / (opens[bar] * BUY)
        floor = opens[bar] * (1 + SLIPPAGE) * (1 - stop)
        leaving, holding = False, True
        while holding:
            holding = False
            if leaving:
                worth = units * opens[bar] * SELL
            elif lows[bar] <= floor:
                worth = units * min(opens[bar], floor) * SELL
            elif bar == last:
                worth = units * closes[bar] * SELL
            else:
                worth, holding = units * closes[bar], True
                before, now = now, lead(bar)
                leaving = now < 0 and before >= 0
                bar += 1
            change = worth / equity - 1
            returns += change
            squares += change * change
            equity = worth
            peak = max(peak, equity)
            if equity < trough * peak:
                trough = equity / peak

    deviation = np.sqrt((squares - returns * returns / last) / (last - 1))
    return equity - 1, returns / last / deviation * np.sqrt(BARS_PER_YEAR), 1 - trough


compiled = numba.njit(backtest, error_model="numpy")


def sweep(job: Job) -> Floats:
    prefix = np.concatenate(([0.0], np.cumsum(job.close)))
    rows = zip(job.fast, job.slow, job.stop, strict=True)
    return np.array([compiled(job.open, job.low, job.close, prefix, *row) for row in rows])
