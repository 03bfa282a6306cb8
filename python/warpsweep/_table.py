"""What `sweep` returns: a DataFrame that also knows the rest of the result."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ._display import View
from ._figures import Row, SweepVerdict
from ._keywords import FilePath
from ._results import Reporter
from ._schema import CostsInForce, Metrics


@dataclass(frozen=True, eq=False)
class Facts:
    title: str
    engine: str
    engine_name: str
    bars: int
    bars_per_year: float
    costs: CostsInForce
    rows: int
    ranked_rows: int
    seconds: float
    by: str
    buy_and_hold: Metrics
    best: Row | None
    verdict: SweepVerdict | None
    folds: pd.DataFrame | None
    instruments: pd.DataFrame | None
    reporter: Reporter


class Sweep(pd.DataFrame):
    """A sweep's best rows, best first, by their numbers: the params, and then the metrics.

    A frame that is made from it is a plain DataFrame, since the verdict is of the whole sweep.
    """

    _metadata = ["_facts"]  # noqa: RUF012
    _facts: Facts

    @property
    def _constructor(self) -> Any:
        return pd.DataFrame

    @property
    def verdict(self) -> SweepVerdict | None:
        """Whether the best row is luck. It is None if that was not asked, or no row was ranked."""
        return self._facts.verdict

    @property
    def best(self) -> Row | None:
        """The best row, however few were kept, unless no row was ranked."""
        return self._facts.best

    @property
    def buy_and_hold(self) -> Metrics:
        """On the same bars, with the same costs."""
        return self._facts.buy_and_hold

    @property
    def folds(self) -> pd.DataFrame | None:
        """With `folds=`, each row's metrics on each period."""
        return self._facts.folds

    @property
    def instruments(self) -> pd.DataFrame | None:
        """With several instruments, each row's metrics on each."""
        return self._facts.instruments

    @property
    def rows(self) -> int:
        """How many rows were backtested."""
        return self._facts.rows

    @property
    def ranked_rows(self) -> int:
        """How many of them passed `where=` and `min_trades=`."""
        return self._facts.ranked_rows

    @property
    def by(self) -> str:
        """What they were ranked by."""
        return self._facts.by

    @property
    def bars(self) -> int:
        """How many bars were measured."""
        return self._facts.bars

    @property
    def bars_per_year(self) -> float:
        """The figure by which the metrics were annualised."""
        return self._facts.bars_per_year

    @property
    def costs(self) -> CostsInForce:
        """The fee and the slippage that were in force."""
        return self._facts.costs

    @property
    def engine(self) -> str:
        """The kind of engine that did the work, or a cluster's kinds, as in "cpu+gpu"."""
        return self._facts.engine

    @property
    def engine_name(self) -> str:
        """What that ran on."""
        return self._facts.engine_name

    @property
    def seconds(self) -> float:
        """The time to backtest and rank the rows, without the verdict."""
        return self._facts.seconds

    def report(self, path: FilePath) -> None:
        """Writes the result as one web page, with heat maps, that needs no network."""
        self._facts.reporter.write(path)

    def _view(self) -> View:
        view, verdict = View(self._facts.title, self.costs["text"]), self.verdict
        return replace(view, headline=verdict.headline, points=verdict.points) if verdict else view

    def __repr__(self) -> str:
        table = repr(pd.DataFrame(self))
        if not hasattr(self, "_facts"):
            return table
        return "\n\n".join(
            [self._view().heading(), table, *([repr(self.verdict)] if self.verdict else [])]
        )

    def _repr_html_(self) -> str | None:
        plain: Any = pd.DataFrame(self)
        table: str | None = plain._repr_html_()
        return self._view().html(table) if table and hasattr(self, "_facts") else table
