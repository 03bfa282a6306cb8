"""The plain figures inside results. Their names are the keys of the command line's JSON."""

from dataclasses import dataclass
from typing import TypedDict

from ._display import Shown, View
from ._schema import Baseline, Cause, Conclusion, Deflated, Metrics, Neighbours


class Winner(TypedDict):
    source: str
    params: dict[str, float]
    fitness: float
    size: int


class Part(TypedDict):
    bars: int
    first_bar: int
    first_time: str
    last_time: str
    metrics: Metrics
    buy_and_hold: Metrics


class Searched(Part):
    strategies: int
    trials: int
    dsr: float | None
    deflated: Deflated | None


class Holdout(Part):
    psr: float | None
    p_value: float | None
    cause: Cause | None
    baseline: Baseline | None
    shown_after: int | None


@dataclass(frozen=True)
class Row:
    """One row of a sweep. `run(..., params=row.params)` trades it."""

    row: int
    params: dict[str, float]
    score: float | None
    metrics: Metrics


@dataclass(frozen=True)
class Fold:
    """One choice of a walk-forward. Its bars are (from, to).

    With no `in_sample` it kept the row before, and with no `params` there was none yet.
    """

    train: tuple[int, int]
    test: tuple[int, int]
    params: dict[str, float] | None
    in_sample: Metrics | None
    out_of_sample: Metrics | None


@dataclass(frozen=True)
class NextRow:
    """The row to trade next, chosen on the bars `train`, or kept if it has no `in_sample`."""

    train: tuple[int, int]
    params: dict[str, float]
    in_sample: Metrics | None


@dataclass(frozen=True, repr=False)
class Verdict(Shown):
    """What a test comes to. Each of the `points` is a label and its text."""

    conclusion: Conclusion
    headline: str
    points: list[list[str]]

    def _view(self) -> View:
        return View(headline=self.headline, points=self.points)


@dataclass(frozen=True, repr=False)
class SweepVerdict(Verdict):
    """How much of a sweep's best row is luck."""

    p_value: float | None
    cause: Cause | None
    baseline: Baseline | None
    trials: int
    contenders: int
    separate_trials: float
    dsr: float | None
    deflated: Deflated | None
    pbo: float | None
    pbo_rows: int
    pbo_blocks: int
    neighbours: Neighbours | None
    cost: float
    break_even_cost: float | None
    best: Metrics
    buy_and_hold: Metrics
