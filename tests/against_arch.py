"""Checks a sweep's p-value against Hansen's test for superior predictive ability, from `arch`.

usage: python tests/against_arch.py PATH_OF_HOST

The market ends with a mean return of 0, so that the hurdle is making nothing, as it is for `arch`.
"""

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from arch.bootstrap import SPA

BARS = 1000
RESAMPLES = 1000
SEEDS = 3
# The fee of the sweep whose busy rows are hopeless.
FEE = 0.003

ECHO = "param lag = 1 in [1, 20] step 1\nlet on = delay(close > close[1], lag)"
CROSS = """param fast = 1 in [1, {fast}] step 1\nparam slow = 11 in [11, {slow}] step 2
let on = sma(close, fast) > sma(close, slow)"""
CHOPPED = (
    CROSS + " and (chop == 0 or close[chop] > close[chop + 1])\nparam chop = 0 in [0, 3] step 1"
)


def closes(seed: int, lag: int, echo: float, trend: float) -> Any:
    """Each move has a share of an earlier one, and of the mean of the last 20."""
    moves = np.random.default_rng(seed).normal(0, 0.01, BARS)
    for bar in range(20, BARS):
        moves[bar] += echo * moves[bar - lag] + trend * moves[bar - 20 : bar].mean()
    return (100 * np.cumprod(1 + moves - moves[1:].mean())).astype(np.float32).astype(float)


def mean(close: Any, length: int) -> Any:
    return np.convolve(close, np.ones(length) / length)[:BARS]


def rose(close: Any, lag: int) -> Any:
    return np.roll(close > np.roll(close, 1), lag)


def crosses(close: Any, fast: int, slow: int) -> list[Any]:
    lengths = itertools.product(range(1, fast + 1), range(11, slow + 1, 2))
    return [mean(close, a) > mean(close, b) for a, b in lengths]


def cases(seed: int) -> Iterator[tuple[str, str, Any, list[Any], float]]:
    """Each has a name, the rules, the closes, when each row is on, and the fee."""
    close = closes(seed, 8, 0.17, 0)
    yield "independent", ECHO, close, [rose(close, lag) for lag in range(1, 21)], 0
    close = closes(seed, 1, 0, 0.65)
    yield "alike", CROSS.format(fast=5, slow=49), close, crosses(close, 5, 49), 0
    yield "sampled", CROSS.format(fast=10, slow=109), close, crosses(close, 10, 109), 0
    close = closes(seed, 1, 0, 0.75)
    chops = [np.ones(BARS, bool), *(rose(close, lag) for lag in (1, 2, 3))]
    rows = [on & chop for on in crosses(close, 3, 39) for chop in chops]
    yield "hopeless", CHOPPED.format(fast=3, slow=39), close, rows, FEE


def returns(close: Any, on: Any, fee: float, first: int) -> Any:
    """Each bar opens at the last close, so a signal earns the whole of the next bar."""
    held = on[first:-1].astype(float)
    trades = np.abs(np.diff(held, prepend=0))
    return held * (close[first + 1 :] / close[first:-1] - 1) - fee * trades


def verdict(host: str, rules: str, close: Any, fee: float, first: int) -> Any:
    opening = np.concatenate([close[:1], close[:-1]])
    days = 1_600_000_000 + 86_400 * np.arange(BARS)
    table = [days, opening, np.maximum(opening, close), np.minimum(opening, close), close]
    with tempfile.TemporaryDirectory() as folder:
        bars, strategy = Path(folder, "bars.csv"), Path(folder, "rules.dsl")
        header = "time,open,high,low,close"
        np.savetxt(bars, np.transpose(table), "%.12g", ",", header=header, comments="")
        strategy.write_text(f"{rules}\nenter_long when on\nexit_long when not on\n")
        terms = f"--fee {fee} --slippage 0 --from {first} --engine cpu --json".split()
        command = [host, "sweep", str(strategy), "--data", str(bars), *terms]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[
            "verdict"
        ]


def main(host: str) -> int:
    first, faults = 110, 0
    print("rows           seed   tried  contenders  separate   p_value  arch")
    for seed in range(SEEDS):
        for name, rules, close, rows, fee in cases(seed):
            ours = verdict(host, rules, close, fee, first)
            losses = -np.transpose([returns(close, on, fee, first) for on in rows])
            test = SPA(np.zeros(len(losses)), losses, block_size=1, reps=RESAMPLES, seed=seed)
            test.compute()
            own, theirs = ours["p_value"], float(test.pvalues["consistent"])
            # Three standard errors of resampling. Ours may err against the winner.
            noise = 3 * np.sqrt(max(theirs, 1 / RESAMPLES) / RESAMPLES)
            agrees = 0.6 * theirs - noise <= own <= 2 * theirs + noise
            faults += not agrees
            print(
                f"{name:14} {seed:4} {ours['trials']:7} {ours['contenders']:11} "
                f"{ours['separate_trials']:9.1f} {own:9.4f} {theirs:6.3f}",
                "" if agrees else "differs",
                flush=True,
            )
    return faults


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
