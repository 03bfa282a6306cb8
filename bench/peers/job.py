"""W1's inputs, as every peer takes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Signals = NDArray[np.bool_]

CASH, FEE, SLIPPAGE = 10_000.0, 0.001, 0.0005
BARS_PER_YEAR = 525_600


@dataclass(frozen=True)
class Job:
    open: Floats
    high: Floats
    low: Floats
    close: Floats
    fast: NDArray[np.int64]
    slow: NDArray[np.int64]
    stop: Floats

    @staticmethod
    def read(folder: Path, rows: int) -> "Job":
        def column(name: str, place: int, limit: int | None = None) -> Floats:
            # The text is the shortest for an f32, so it must be read as one before it is widened.
            path = folder / f"{name}.csv"
            narrow = np.loadtxt(path, np.float32, delimiter=",", skiprows=1, usecols=place, ndmin=1)
            return narrow[:limit].astype(np.float64)

        return Job(
            open=column("open", 1),
            high=column("high", 1),
            low=column("low", 1),
            close=column("close", 1),
            fast=column("rows", 0, rows).astype(np.int64),
            slow=column("rows", 1, rows).astype(np.int64),
            stop=column("rows", 2, rows),
        )


def crosses(fast: Floats, slow: Floats) -> tuple[Signals, Signals]:
    """Where `fast` crosses above and below `slow`, along the first axis. NaN crosses nothing."""
    # Warpsweep rounds an indicator to f32, which settles the crosses that are nearly ties.
    a, b = fast.astype(np.float32), slow.astype(np.float32)
    above, below = np.zeros(fast.shape, np.bool_), np.zeros(fast.shape, np.bool_)
    above[1:] = (a[1:] > b[1:]) & (a[:-1] <= b[:-1])
    below[1:] = (a[1:] < b[1:]) & (a[:-1] >= b[:-1])
    return above, below
