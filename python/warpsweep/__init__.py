"""Backtests and parameter sweeps on the CPU, a GPU or a Dask cluster, with the same bits on each.

    import warpsweep as ws

    table = ws.sweep("sma_cross", bars, random=10_000, seed=7)
    result = ws.run("sma_cross", bars, params=table.best.params)

The keywords are the command line's flags, and the results have the keys of its JSON.
"""

from . import _native
from ._engine import Engine, devices
from ._errors import CompileError, Error, GpuError, InputError, InputWarning, OutOfMemoryError
from ._figures import Fold, NextRow, Row, SweepVerdict, Verdict
from ._indicator import indicator
from ._jobs import evolve, permute, run, sweep, validate, walkforward
from ._market import Market, load
from ._results import Evolution, Permutation, Run, Validation, WalkForward
from ._schema import Metrics
from ._series import DeviceSeries, from_dlpack, upload
from ._table import Sweep

__version__: str = _native.VERSION

__all__ = [
    "CompileError",
    "DeviceSeries",
    "Engine",
    "Error",
    "Evolution",
    "Fold",
    "GpuError",
    "InputError",
    "InputWarning",
    "Market",
    "Metrics",
    "NextRow",
    "OutOfMemoryError",
    "Permutation",
    "Row",
    "Run",
    "Sweep",
    "SweepVerdict",
    "Validation",
    "Verdict",
    "WalkForward",
    "devices",
    "evolve",
    "from_dlpack",
    "indicator",
    "load",
    "permute",
    "run",
    "sweep",
    "upload",
    "validate",
    "walkforward",
]

# Tracebacks and pickles then use the public names, which later releases keep.
for _name in __all__:
    globals()[_name].__module__ = __name__
del _name
