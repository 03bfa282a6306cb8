"""W1 in vectorbt, a block of rows at a time.

vectorbt has no stop on the bar of entry, and lets a stop override an exit that is due at the open.
Rows in which either happens have other trades than ours.
"""

import numpy as np
import vectorbt as vbt
from job import CASH, FEE, SLIPPAGE, Floats, Job, Signals, crosses

# It holds several matrices of bars by rows.
ROWS_A_BLOCK = 100


def orders(signals: Signals, last: bool) -> Signals:
    """The signals a bar later, when they fill. `last` is the order on the last bar."""
    due = np.zeros_like(signals)
    due[1:] = signals[:-1]
    due[-1] = last
    return due


def block(job: Job, rows: slice) -> Floats:
    def means(lengths: list[int]) -> Floats:
        return np.asarray(vbt.MA.run(job.close, lengths).ma)

    entries, exits = crosses(means(job.fast[rows].tolist()), means(job.slow[rows].tolist()))
    # A position still open is sold at the last close, with costs.
    fills = np.append(job.open[:-1], job.close[-1])
    portfolio = vbt.Portfolio.from_signals(
        job.close[:, None],
        orders(entries, last=False),
        orders(exits, last=True),
        price=fills[:, None],
        open=job.open[:, None],
        high=job.high[:, None],
        low=job.low[:, None],
        sl_stop=job.stop[None, rows],
        stop_entry_price="fillprice",
        stop_exit_price="stopmarket",
        init_cash=CASH,
        fees=FEE,
        slippage=SLIPPAGE,
        freq="1min",
    )
    found = portfolio.total_return(), portfolio.sharpe_ratio(), -portfolio.max_drawdown()
    return np.column_stack(found)


def sweep(job: Job) -> Floats:
    starts = range(0, len(job.fast), ROWS_A_BLOCK)
    return np.vstack([block(job, slice(start, start + ROWS_A_BLOCK)) for start in starts])
