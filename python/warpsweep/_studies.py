"""Sweeps, and the two tests that repeat one."""

import time
from typing import TYPE_CHECKING, Unpack

from . import _frames
from ._errors import InputError, remark
from ._figures import Fold, Row, SweepVerdict, Verdict
from ._job import Job
from ._keywords import FilePath, Length, StudyOptions, call_text, takes, words_of
from ._market import Bars, Instruments, paths, read_all, read_one
from ._results import Permutation, Reporter, WalkForward, account
from ._strategy import check_output
from ._table import Facts, Sweep

if TYPE_CHECKING:
    from distributed import Client

# A kept row takes about a kilobyte on its way into the table.
_MOST_KEPT = 10_000_000


@takes(StudyOptions)
def sweep(
    strategy: FilePath,
    bars: Bars | Instruments | None = None,
    *,
    top: int | None = 10_000,
    folds: int | None = None,
    verdict: bool = True,
    out: FilePath | None = None,
    client: "Client | None" = None,
    **options: Unpack[StudyOptions],
) -> Sweep:
    """Backtests the grid, or `random=N` rows, or the `rows=` given, and returns the best.

    The table has the `top` rows, or with None all that were ranked. `out` gets every row, as CSV,
    JSON or Parquet. A list or a dict of `bars` runs each row on several instruments.

    With a Dask `client` the result has the same bits, and `out` is a folder of Parquet files.
    """
    keywords = {**options, "top": top, "folds": folds, "verdict": verdict}
    job = Job(strategy, {**keywords, "top": 2**32 if top is None else top})
    study = job.study
    if min(study.rows, study.top) > _MOST_KEPT:
        raise InputError(
            f"top={top}: a table holds at most {_MOST_KEPT:,} rows, and the sweep has "
            f"{study.rows:,}; lower top=, and write every row with out="
        )
    inputs = [strategy, options.get("rows"), *paths(bars)]
    path = None if out is None else check_output("out", out, inputs)
    instruments = read_all(bars, options)
    runner, start = job.open(instruments, study.backtests, client), time.perf_counter()
    with job.meter("sweeping", study.backtests * len(instruments)) as meter:
        shard = runner.sweep(path, meter)
    seconds = time.perf_counter() - start

    found = study.sweep(job.handles, shard)
    remark(filter(None, [found.pop("no_winner")]))
    table = Sweep(_frames.table(found.pop("top"), index=1))
    parts, best = _frames.table(found.pop("parts"), index=2), found.pop("best")
    figures = found.pop("verdict")
    kept = f"the best {len(table):,} of " if len(table) < study.rows else ""
    table._facts = Facts(
        title=f"{job.source.name}: {kept}{study.rows:,} rows, ranked by {found.pop('ranking')}",
        seconds=seconds,
        best=best and Row(**best),
        verdict=figures and SweepVerdict(**figures),
        folds=None if folds is None else parts,
        instruments=parts if len(instruments) > 1 else None,
        reporter=Reporter(found.pop("page"), call_text("sweep", keywords)),
        **runner.engines(),
        **found,
    )
    return table


@takes(StudyOptions)
def walkforward(
    strategy: FilePath,
    bars: Bars | None = None,
    *,
    folds: int | None = None,
    train: Length | None = None,
    test: Length | None = None,
    gap: Length | None = None,
    anchored: bool = False,
    client: "Client | None" = None,
    **options: Unpack[StudyOptions],
) -> WalkForward:
    """Chooses a row on each fold's training bars, and trades it on the bars after.

    There are 5 `folds` by default, or as many as fit with `train` and `test`. A length is a number
    of bars, or a time such as "180d".
    """
    split = {"folds": folds, "train": train, "test": test, "gap": gap, "anchored": anchored}
    job, walk = Job(strategy, {**options, "top": 0}), words_of(split)
    given = read_one(bars, options)
    count = len(job.study.training(given.bars, walk))
    runner = job.open([given], count, client)
    with job.meter("walking", count) as meter:
        found = runner.walk(walk, meter)
    remark(found.pop("remarks"))
    return WalkForward(
        rows=job.study.rows,
        by=job.study.by,
        folds=[Fold(**fold) for fold in found.pop("folds")],
        verdict=Verdict(**found.pop("verdict")),
        _name=job.source.name,
        _reporter=Reporter(found.pop("page"), call_text("walkforward", {**options, **split})),
        **account(found.pop("account")),
        **runner.engines(),
        **found,
    )


@takes(StudyOptions)
def permute(
    strategy: FilePath,
    bars: Bars | None = None,
    *,
    shuffles: int | None = None,
    client: "Client | None" = None,
    **options: Unpack[StudyOptions],
) -> Permutation:
    """Repeats a sweep on shuffled bars, by default 200 times, to see if luck does as well."""
    keywords = {**options, "shuffles": shuffles}
    job = Job(strategy, {**keywords, "top": 0})
    study, sweeps = job.study, job.study.shuffles + 1
    runner, start = job.open([read_one(bars, options)], sweeps, client), time.perf_counter()
    [market] = job.handles
    study.check_test(market, None)
    with job.meter("shuffling", sweeps) as meter:
        real = runner.sweep(None, meter)
        study.check_test(market, real)
        found = study.permutation(market, real, runner.scores(meter))
    return Permutation(
        seconds=time.perf_counter() - start,
        seed=study.seed,
        best=Row(**found.pop("best")),
        verdict=Verdict(**found.pop("verdict")),
        _name=job.source.name,
        _reporter=Reporter(found.pop("page"), call_text("permute", keywords)),
        **runner.engines(),
        **found,
    )
