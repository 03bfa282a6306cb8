"""W1 in raptorbt, with each distinct average computed once."""

import numpy as np
import raptorbt
from job import BARS_PER_YEAR, CASH, FEE, SLIPPAGE, Floats, Job, crosses

NANOSECONDS_A_MINUTE = 60 * 10**9


def sweep(job: Job) -> Floats:
    times = np.arange(len(job.close), dtype=np.int64) * NANOSECONDS_A_MINUTE
    # Its own exit at the end is free of costs, so an order sells at the last close instead.
    opens = np.append(job.open[:-1], job.close[-1])
    bars = (times, opens, job.high, job.low, job.close, np.ones_like(job.close))
    means = {length: raptorbt.sma(job.close, int(length)) for length in {*job.fast, *job.slow}}
    results = []
    for fast, slow, stop in zip(job.fast, job.slow, job.stop, strict=True):
        config = raptorbt.BacktestConfig(
            initial_capital=CASH,
            fees=FEE,
            slippage=SLIPPAGE,
            periods_per_year=BARS_PER_YEAR,
            fill_timing="next_bar_open",
        )
        config.set_fixed_stop(stop)
        entries, exits = crosses(means[fast], means[slow])
        entries[-2:], exits[-2] = False, True
        found = raptorbt.run_single_backtest(*bars, entries, exits, config=config).metrics
        results.append(
            (found.total_return_pct / 100, found.sharpe_ratio, found.max_drawdown_pct / 100)
        )
    return np.array(results)
