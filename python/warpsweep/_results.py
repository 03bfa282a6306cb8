"""What `run`, `walkforward`, `permute`, `validate` and `evolve` return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import _native
from ._display import Shown, View, figure, params_text, side_by_side
from ._errors import InputError
from ._figures import Fold, Holdout, NextRow, Row, Searched, Verdict, Winner
from ._keywords import FilePath
from ._schema import Baseline, Bootstrap, Cause, CostsInForce, Metrics, Spent

if TYPE_CHECKING:
    from ._table import Sweep


class Reporter:
    """Writes a result's page. It holds the resident bars, so a pickle leaves it behind."""

    def __init__(self, outcome: _native.Outcome | None = None, call: str = "") -> None:
        self._outcome, self._call = outcome, call

    def write(self, path: FilePath) -> None:
        if self._outcome is None:
            raise InputError("a pickled result has no bars to report on; report it before that")
        self._outcome.report(path, self._call)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reporter, ()

    def __deepcopy__(self, memo: object) -> "Reporter":
        return self


@dataclass(frozen=True, eq=False, repr=False)
class Result(Shown):
    engine: str
    engine_name: str
    bars_per_year: float
    costs: CostsInForce
    _name: str
    _reporter: Reporter

    def report(self, path: FilePath) -> None:
        """Writes the result as one web page, with charts, that needs no network."""
        self._reporter.write(path)


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """One backtest. `equity` has each bar's close, and `trades` a line a trade."""

    bars: int
    warmup: int
    params: dict[str, float]
    metrics: Metrics
    buy_and_hold: Metrics
    bootstrap: Bootstrap | None
    cost: float
    break_even_cost: float | None
    ambiguous_bars: int
    p_value: float | None
    cause: Cause | None
    baseline: Baseline | None
    trades: pd.DataFrame
    equity: "pd.Series[float]"
    _points: list[list[str]]

    def _view(self) -> View:
        return View(
            costs=self.costs["text"],
            title=f"{self._name} {params_text(self.params)}".strip() + f" on {self.bars:,} bars",
            curve=self.equity,
            tables=[side_by_side({"strategy": self.metrics, "buy and hold": self.buy_and_hold})],
            points=self._points if len(self.trades) else [],
        )


@dataclass(frozen=True, eq=False, repr=False)
class WalkForward(Result):
    """Rows chosen on past bars. `equity` and `trades` are those of the joined test windows."""

    bars: int
    rows: int
    by: str
    folds: list[Fold]
    out_of_sample: Metrics
    buy_and_hold: Metrics
    efficiency: float | None
    psr: float | None
    p_value: float | None
    cause: Cause | None
    baseline: Baseline | None
    next: NextRow
    verdict: Verdict
    trades: pd.DataFrame
    equity: "pd.Series[float]"

    def _view(self) -> View:
        def line(fold: Fold) -> dict[str, str]:
            tested = fold.out_of_sample
            return {
                "train": "{}..{}".format(*fold.train),
                "test": "{}..{}".format(*fold.test),
                "params": "stays flat" if fold.params is None else params_text(fold.params),
                "return": figure(tested["total_return"] if tested else None),
                "trades": figure(tested["trades"] if tested else None),
            }

        folds = pd.DataFrame(map(line, self.folds), index=range(1, len(self.folds) + 1))
        joined = {"out of sample": self.out_of_sample, "buy and hold": self.buy_and_hold}
        return View(
            costs=self.costs["text"],
            title=f"{self._name}: {len(folds)} folds of {self.rows:,} rows, by {self.by}",
            curve=self.equity,
            tables=[folds, side_by_side(joined)],
            headline=self.verdict.headline,
            points=[
                *self.verdict.points,
                ("row to trade next", params_text(self.next.params) or "the only one"),
            ],
        )


@dataclass(frozen=True, eq=False, repr=False)
class Permutation(Result):
    """The same sweep on shuffled bars. `scores` has each shuffle's best, or None."""

    bars: int
    rows: int
    seconds: float
    by: str
    seed: int
    shuffles: int
    as_good: int
    p_value: float
    verdict: Verdict
    best: Row
    scores: list[float | None]

    def _view(self) -> View:
        return View(
            costs=self.costs["text"],
            title=f"{self._name}: {self.shuffles:,} shuffles of {self.rows:,} rows, by {self.by}",
            headline=self.verdict.headline,
            points=[
                ("best row", params_text(self.best.params) or "the only one"),
                *self.verdict.points,
            ],
        )


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Result):
    """The three tests, each as its own call returns it, and their one `verdict`."""

    sweep: "Sweep"
    walkforward: WalkForward
    permute: Permutation
    verdict: Verdict

    def _view(self) -> View:
        return View(
            title=f"{self._name}: three tests of {self.permute.rows:,} rows, by {self.permute.by}",
            curve=self.walkforward.equity,
            headline=self.verdict.headline,
            points=self.verdict.points,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Evolution(Result):
    """A search's winner. `best["source"]` is a strategy whose defaults are the chosen row."""

    seconds: float
    seed: int
    generations: pd.DataFrame
    best: Winner
    search: Searched
    holdout: Holdout
    verdict: Verdict
    claude: Spent

    def _view(self) -> View:
        parts = {"search": self.search["metrics"], "holdout": self.holdout["metrics"]}
        return View(
            costs=self.costs["text"],
            title=f"{len(self.generations)} generations; the best has fitness "
            f"{self.best['fitness']:.2f} and size {self.best['size']}",
            code=self.best["source"].strip(),
            tables=[side_by_side(parts)],
            headline=self.verdict.headline,
            points=self.verdict.points,
        )
