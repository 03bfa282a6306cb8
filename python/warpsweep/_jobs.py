"""The calls that backtest. Their keywords are the flags of the commands of the same names."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from . import _frames, _options
from ._call import Call, made
from ._errors import InputError
from ._figures import Fold, NextRow, Row, SweepVerdict, Verdict
from ._keywords import FilePath, takes
from ._market import Bars, Instruments
from ._results import Evolution, Permutation, Run, Validation, WalkForward
from ._table import Facts, Sweep

if TYPE_CHECKING:
    from distributed import Client


@takes(_options.Run)
def run(strategy: FilePath, bars: Bars | None = None, **options: Unpack[_options.Run]) -> Run:
    """Backtests a strategy with its params' defaults, and any that `params` gives.

    `strategy` is source text, a path or a sample's name. `bars` is a Market, or whatever `load`
    takes. `seed` is for the bootstrap and the shuffles.
    """
    found = Call("run", [strategy], bars, options).perform("running")
    return made(Run, found, _points=found["robustness"])


@takes(_options.Sweep)
def sweep(
    strategy: FilePath,
    bars: Bars | Instruments | None = None,
    *,
    top: int | None = 10_000,
    client: "Client | None" = None,
    **options: Unpack[_options.Sweep],
) -> Sweep:
    """Backtests the grid, or `random=N` rows, or the `rows=` given, and returns the best.

    The table has the `top` rows, or with None all that were ranked. `out` gets every row, as CSV,
    JSON or Parquet. A list or a dict of `bars` runs each row on several instruments.

    With a Dask `client` the result has the same bits, and `out` is a folder of Parquet files.
    """
    call = Call("sweep", [strategy], bars, {**options, "top": top}, client)
    found = call.perform("sweeping", top=2**32 if top is None else top)
    return _swept(found, has_folds=options.get("folds") is not None)


def _swept(found: dict[str, Any], *, has_folds: bool) -> Sweep:
    table, parts = (
        Sweep(_frames.table(found["top"], index=1)),
        _frames.table(found["parts"], index=2),
    )
    kept = f"the best {len(table):,} of " if len(table) < found["rows"] else ""
    table._facts = made(
        Facts,
        found,
        title=f"{found['_name']}: {kept}{found['rows']:,} rows, ranked by {found['ranking']}",
        best=found["best"] and made(Row, found["best"]),
        verdict=found["verdict"] and made(SweepVerdict, found["verdict"]),
        folds=parts if has_folds else None,
        instruments=parts if "data" in found else None,
        reporter=found["_reporter"],
    )
    return table


@takes(_options.Walkforward)
def walkforward(
    strategy: FilePath,
    bars: Bars | None = None,
    *,
    client: "Client | None" = None,
    **options: Unpack[_options.Walkforward],
) -> WalkForward:
    """Chooses a row on each fold's training bars, and trades it on the bars after.

    There are 5 `folds` by default, or as many as fit with `train` and `test`. A length is a number
    of bars, or a time such as "180d".
    """
    return _walked(Call("walkforward", [strategy], bars, options, client).perform("walking"))


def _walked(found: dict[str, Any]) -> WalkForward:
    folds = [
        made(Fold, it, train=tuple(it["train"]), test=tuple(it["test"])) for it in found["folds"]
    ]
    row = made(NextRow, found["next"], train=tuple(found["next"]["train"]))
    return made(WalkForward, found, folds=folds, next=row, verdict=made(Verdict, found["verdict"]))


@takes(_options.Permute)
def permute(
    strategy: FilePath,
    bars: Bars | None = None,
    *,
    client: "Client | None" = None,
    **options: Unpack[_options.Permute],
) -> Permutation:
    """Repeats a sweep on shuffled bars, by default 200 times, to see if luck does as well."""
    return _permuted(Call("permute", [strategy], bars, options, client).perform("shuffling"))


def _permuted(found: dict[str, Any]) -> Permutation:
    verdict = made(Verdict, found["verdict"])
    return made(Permutation, found, best=made(Row, found["best"]), verdict=verdict)


@takes(_options.Validate)
def validate(
    strategy: FilePath,
    bars: Bars | None = None,
    *,
    client: "Client | None" = None,
    **options: Unpack[_options.Validate],
) -> Validation:
    """Runs `sweep`, `walkforward` and `permute`, and gives one conclusion and one report.

    It takes the keywords of the last two. The sweep's table has the ten best rows.
    """
    found = Call("validate", [strategy], bars, options, client).perform("validating")
    # The frames, the report and a cluster's engines are the whole job's.
    shared = {key: own for key, own in found.items() if key not in ("verdict", "bars_per_year")}
    return made(
        Validation,
        found,
        sweep=_swept(found["sweep"] | shared, has_folds=False),
        walkforward=_walked(found["walkforward"] | shared),
        permute=_permuted(found["permute"] | shared),
        verdict=made(Verdict, found["verdict"]),
    )


@takes(_options.Evolve)
def evolve(
    bars: Bars | None = None,
    *,
    starts: FilePath | Sequence[FilePath] = (),
    **options: Unpack[_options.Evolve],
) -> Evolution:
    """Breeds strategies on the first 80% of the bars, and tests the winner on the rest.

    `starts` are your own strategies for the first generation. `out` is a folder for a checkpoint
    after each generation, from which `resume=True` goes on, and for the winner and the result.
    """
    for name in ("claude_every", "claude_calls", "model", "base_url", "timeout"):
        if options.get(name) is not None and not options.get("claude"):
            raise InputError(f"{name}= needs claude=True")
    starts = [starts] if isinstance(starts, str | os.PathLike) else list(starts)
    found = Call("evolve", starts, bars, options).perform("evolving")
    generations = pd.DataFrame(found["generations"]).set_index("generation")
    verdict = made(Verdict, found["verdict"])
    return made(Evolution, found, _name="evolved", generations=generations, verdict=verdict)
