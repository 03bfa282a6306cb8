"""What `sweep`, `walkforward` and `permute` share: a sweep that is ready, and who runs it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._engine import Engine
from ._errors import InputError, warn
from ._keywords import Resources, Words, words_of
from ._market import Given, Market, resident, work_of
from ._progress import Meter
from ._strategy import listed, prepare

if TYPE_CHECKING:
    from distributed import Client


class Job:
    """A strategy with its rows and its ranking, checked as far as they can be without bars."""

    def __init__(self, strategy: object, keywords: Mapping[str, Any]) -> None:
        self.keywords = keywords
        self.source, compiled = prepare(strategy, keywords)
        self.listed = listed(keywords.get("rows"), self.source, compiled.params)
        self.words = words_of({**keywords, **dict.fromkeys(Resources.__annotations__)})
        self.study = _native.Study(compiled, self.words, self.listed)
        self.work = 0.0
        self.markets: list[Market] = []
        self.handles: list[_native.Market] = []
        if left_out := self.study.listed_rows - self.study.rows:
            warn(f"left out {left_out:,} of {self.study.listed_rows:,} rows for failing `require`")

    def open(self, bars: list[Given], sweeps: int, client: "Client | None") -> "Runner":
        """Uploads the bars. `sweeps` is how many times the rows will be run on each instrument."""
        keywords = self.keywords
        if client is None and self.study.shards:
            raise InputError("shards= says how many tasks a cluster gets, so it needs client=")
        self.work = work_of(bars, lambda given: self.study.work(given.window(keywords).stop))
        if client is not None:
            # The keywords are the workers'. This process only judges and reports.
            engine = keywords.get("engine")
            is_own = isinstance(engine, Engine) or engine == "reference"
            is_loaded = any(given.market for given in bars)
            keywords = {"engine": engine if is_own else None if is_loaded else "cpu"}
        self.markets = resident(bars, keywords, self.work * sweeps)
        pairs = zip(bars, self.markets, strict=True)
        self.handles = [market._handle.named(given.name) for given, market in pairs]
        if client is None:
            return Runner(self)
        from ._cluster import Cluster

        return Cluster(self, client, [given.name for given in bars])

    def meter(self, label: str, sweeps: int) -> Meter:
        return Meter(label, self.study.rows * sweeps, self.keywords.get("progress"))


class Runner:
    """Does a job's backtests in this process."""

    def __init__(self, job: Job) -> None:
        self.job, self.study = job, job.study

    def sweep(self, out: Path | None, meter: Meter) -> _native.Shard:
        shard = self.study.shard(self.job.handles, (0, self.study.rows), out, meter.tick)
        meter.add(self.study.rows * self.study.backtests * len(self.job.handles))
        return shard

    def walk(self, walk: Words, meter: Meter) -> dict[str, Any]:
        return self.study.walk(self.job.handles[0], walk, None, meter.tick)

    def scores(self, meter: Meter) -> list[float | None]:
        return self.study.scores(self.job.handles[0], (0, self.study.shuffles), meter.tick)

    def engines(self) -> dict[str, Any]:
        """A result's fields `engine` and `engine_name`."""
        engine = self.job.markets[0].engine
        return {"engine": engine.kind, "engine_name": engine.name}
