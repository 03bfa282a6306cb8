"""What the tests share."""

import dataclasses
import sys
import time

import pandas as pd
import pytest
import warpsweep as ws

CROSS = """
param fast = 10 in [4, 40] step 4
param slow = 50 in [20, 100] step 20
param stop = 0.002 in [0.001, 0.003] step 0.001
require fast < slow
enter_long when crossover(sma(close, fast), sma(close, slow))
exit_long when crossunder(sma(close, fast), sma(close, slow))
set stop_loss = stop
"""
CROSS_ROWS = 129
# Where and how fast a result was computed may differ, and nothing else.
INCIDENTAL = {"engine", "engine_name", "seconds", "reporter", "_reporter"}


def assert_same(found, expected):
    """Two results have the same bits."""
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
        if hasattr(expected, "_facts"):
            assert_same(found._facts, expected._facts)
    elif isinstance(expected, pd.Series):
        pd.testing.assert_series_equal(found, expected, check_exact=True)
    elif dataclasses.is_dataclass(expected):
        for field in dataclasses.fields(expected):
            if field.name not in INCIDENTAL:
                assert_same(getattr(found, field.name), getattr(expected, field.name))
    else:
        assert found == expected


def open_gpu():
    try:
        return ws.Engine("gpu")
    except ws.GpuError as why:
        pytest.skip(f"needs a GPU: {why}")


def wait_until(condition):
    """The limit only turns a hang into a failure."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def stay_on_loopback():
    """Dask may find its own address by aiming a socket at a public one. This stops that."""

    def audit(event, arguments):
        is_addressed = event in ("socket.connect", "socket.bind", "socket.sendto")
        if is_addressed and isinstance(arguments[1], tuple):
            assert arguments[1][0] in ("127.0.0.1", "::1"), f"{event} to {arguments[1]}"

    sys.addaudithook(audit)


def dask_setup(worker):
    """Dask calls this as each worker starts."""
    stay_on_loopback()
