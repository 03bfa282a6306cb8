"""One call of a job. The native module does the job, and asks this side for what it needs."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from . import _frames, _native
from ._engine import Engine
from ._errors import InputError, warn
from ._keywords import call_text, words_of
from ._market import Given, paths, read_all, read_one, resident
from ._options import Resources
from ._progress import Meter
from ._results import Reporter
from ._strategy import listed, prepare

if TYPE_CHECKING:
    from distributed import Client

    from ._cluster import Cluster

_RESULT = TypeVar("_RESULT")


class Call:
    """`python/src/caller.rs` calls the methods that have no other user."""

    def __init__(
        self,
        kind: str,
        strategies: Sequence[object],
        bars: object,
        keywords: Mapping[str, Any],
        client: "Client | None" = None,
    ) -> None:
        self.kind, self.bars, self.keywords, self.client = kind, bars, keywords, client
        prepared = [prepare(strategy) for strategy in strategies]
        self.sources = [source for source, _ in prepared]
        self.strategies = [compiled for _, compiled in prepared]
        self.listed = listed(keywords, self.strategies[0].params) if prepared else None
        if client is None and keywords.get("shards") is not None:
            raise InputError("shards= says how many tasks a cluster gets, so it needs client=")
        self._given: list[Given] = []
        self._cluster: Cluster

        self.words = words_of({**keywords, **dict.fromkeys(Resources.__annotations__)})
        # The job reads none of these. It has their names so that it writes over none.
        names = tuple(source.name for source in self.sources)
        files = paths(bars)
        self.words["starts" if kind == "evolve" else "strategy"] = names
        self.words["data"] = tuple(filter(None, files if kind == "sweep" else files[:1]))

    def perform(self, label: str, **words: object) -> dict[str, Any]:
        """The result's JSON, with its tables and its account as frames."""
        self.words |= words_of(words)
        with Meter(label, self.keywords.get("progress")) as self.meter:
            found, outcome = _native.perform(self.kind, self.words, self)
        found["_name"] = self.sources[0].name if self.sources else ""
        found["_reporter"] = Reporter(outcome, call_text(self.kind, self.keywords))
        if account := outcome.account():
            times = _frames.times(account["time"])
            found["equity"] = pd.Series(account["equity"], index=times, name="equity")
            found["trades"] = _frames.table(account["trades"])
        return found | outcome.tables() | (self._cluster.engines() if self.client else {})

    def warn(self, message: str) -> None:
        warn(message)

    def plan(self, backtests: float, left: float) -> None:
        self.meter.plan(backtests, left)

    def tick(self, backtests: float) -> None:
        self.meter.tick(backtests)

    def read(self) -> list[tuple[str, _native.Bars]]:
        bars, keywords = self.bars, self.keywords
        self._given = (
            read_all(bars, keywords) if self.kind == "sweep" else [read_one(bars, keywords)]
        )
        return [(given.name, given.bars) for given in self._given]

    def upload(self, work: float) -> list[_native.Market]:
        keywords = self.keywords
        if self.client is not None:
            # The keywords are the workers'. This process only judges and reports.
            engine = keywords.get("engine")
            is_own = isinstance(engine, Engine) or engine == "reference"
            is_loaded = any(given.market for given in self._given)
            keywords = {"engine": engine if is_own else None if is_loaded else "cpu"}
        markets, names = resident(self._given, keywords, work), [it.name for it in self._given]
        if self.client is not None:
            from ._cluster import Cluster

            self._cluster = Cluster(self, self.client, markets, names)
        return [market._handle.named(name) for market, name in zip(markets, names, strict=True)]

    def sweep(self, study: _native.Study, out: Path | None) -> _native.Shard:
        return self._cluster.sweep(study, out)

    def scores(self, study: _native.Study, shuffles: int) -> list[float | None]:
        return self._cluster.scores(study, shuffles)


def made(kind: type[_RESULT], found: Mapping[str, Any], **own: object) -> _RESULT:
    """A result with those of the keys that are its fields."""
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: own[name] if name in own else found[name] for name in names})
