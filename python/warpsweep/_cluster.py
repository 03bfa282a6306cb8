"""A job's backtests as Dask tasks. The library merges their results here, as they arrive."""

import hashlib
import itertools
import math
import operator
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from distributed import Client, as_completed, fire_and_forget

from . import _native, _worker
from ._call import Call
from ._engine import Engine
from ._errors import InputError
from ._keywords import text, words_of
from ._market import Market
from ._options import Resources
from ._worker import Order, Span

# A task is about so many seconds of one core, so that little is lost with a worker.
_TASK_SECONDS = 30
# Several tasks a worker let a quick one take more of them.
_TASKS_A_WORKER = 4
_MOST_TASKS = 4_096
_RETRIES = 2
# Spreading by instrument brings every row's sums to the client.
_MOST_SUMS = 1_000_000

# For each client, its parcels on the cluster, each with the objects here that may want it again.
_SENT: WeakKeyDictionary[Client, dict[str, WeakSet[Any]]] = WeakKeyDictionary()
_SENDING = threading.Lock()


@dataclass(frozen=True)
class _Task:
    step: Callable[..., Any]
    order: Order
    arguments: tuple[Any, ...]
    backtests: int
    take: Callable[[Any], object]


def _spans(total: int, count: int) -> list[Span]:
    count = min(total, count)
    return list(itertools.pairwise(total * at // count for at in range(count + 1)))


class Cluster:
    """Does a job's backtests on a client's workers."""

    def __init__(self, job: Call, client: Client, markets: list[Market], names: list[str]) -> None:
        if not isinstance(client, Client) or client.asynchronous:
            raise TypeError(f"client: expected a blocking distributed.Client, found {client!r}")
        for market in markets:
            market._check_portable("a cluster")
        self._job, self._client, self._engines = job, client, set[tuple[str, str]]()
        shards = job.keywords.get("shards")
        self._shards = (
            None if shards is None else int(text(shards)) if text(shards).isdecimal() else 0
        )
        if self._shards == 0:
            raise InputError(f'shards="{shards}": expected a whole number, 1 or more')

        resources = {name: job.keywords.get(name) for name in Resources.__annotations__}
        # The reference engine has other bits, so it is on both sides or on neither.
        if markets[0].engine.kind == "reference":
            resources["engine"] = "reference"
        elif isinstance(resources["engine"], Engine):
            resources["engine"] = None
        # This refuses a bad keyword before any task does.
        _native.wants_gpu(words_of(resources), 0.0)

        self._parcels: dict[str, tuple[object, Callable[[], object]]] = {}
        parcels = [self._parcel(m._fingerprint, m, m._bars.arrays) for m in markets]
        listed = None
        if job.listed:
            key = hashlib.sha256(repr(job.listed[0]).encode() + job.listed[1].tobytes())
            listed = self._parcel(key.hexdigest(), job, lambda: job.listed)
        instruments = list(zip(parcels, names, strict=True))
        # A worker has the bars already, and so no use for their names.
        words, [source] = {**job.words, "data": ()}, job.sources
        self._order = partial(
            Order,
            _native.VERSION,
            source,
            words,
            resources=words_of(resources),
            instruments=instruments,
            listed=listed,
        )

    def _parcel(self, key: str, holder: object, content: Callable[[], object]) -> str:
        name = _worker.parcel_name(self._client.id, key)
        self._parcels[name] = holder, content
        return name

    def _send(self) -> None:
        """Sends what the workers lack. They drop what no live Market, nor this job, has."""
        with _SENDING:
            if self._client not in _SENT:
                self._client.register_plugin(_worker.Janitor())
            sent = _SENT.setdefault(self._client, {})
            for name in [name for name in sent if not sent[name] and name not in self._parcels]:
                del sent[name]
                self._client.unregister_worker_plugin(name)
            for name, (holder, content) in self._parcels.items():
                if name not in sent:
                    self._client.register_plugin(_worker.Parcel(content()), name=name)
                sent.setdefault(name, WeakSet()).add(holder)

    def _count(self, study: _native.Study, sweeps: int) -> int:
        """How many tasks suit so many sweeps of the study's rows."""
        if self._shards:
            return min(self._shards, _MOST_TASKS)
        threads = self._client.nthreads().values()
        least = max(1, sum(max(_TASKS_A_WORKER, 2 * own) for own in threads))
        # Each task of these makes all of their rows.
        is_held = self._job.listed or self._job.words.get("latin") == "True"
        timely = 0 if is_held else math.ceil(study.work * sweeps / _TASK_SECONDS)
        return min(max(least, timely), _MOST_TASKS)

    def _run(self, tasks: list[_Task]) -> None:
        self._send()
        label = uuid.uuid4().hex
        # One graph, so that the scheduler has either all of the tasks or none.
        futures = self._client.map(
            operator.call,
            [partial(_worker.perform, task.step, task.order, *task.arguments) for task in tasks],
            key=[f"warpsweep-{t.step.__name__}-{label}{at:04x}" for at, t in enumerate(tasks)],
            retries=_RETRIES,
        )
        waiting = dict(zip(futures, tasks, strict=True))
        try:
            for future in as_completed(futures, loop=self._client.loop):
                done, task = future.result(), waiting.pop(future)
                # Once it is here, a lost worker must not make Dask compute it again.
                future.release()
                self._engines.add((done.engine, done.engine_name))
                task.take(done.value)
                self._job.meter.add(task.backtests)
        finally:
            if waiting and self._client.status == "running":
                # A cancellation that overtook the graph would be ignored.
                self._client.run_on_scheduler(_worker.admitted, next(iter(waiting)).key)
                self._client.cancel(list(waiting))

    def _on_a_worker(self, step: Callable[..., None], *arguments: object) -> None:
        future = self._client.submit(step, *arguments, pure=False)
        try:
            future.result()
        finally:
            # A kept traceback would keep the task on the scheduler.
            future.release()

    def _ranking(
        self,
        study: _native.Study,
        into: _native.Shard,
        order: Order,
        count: int,
        draft: Path | None = None,
    ) -> list[_Task]:
        each = study.backtests * len(order.instruments)
        return [
            _Task(_worker.shard, order, (rows, draft), each * (rows[1] - rows[0]), into.merge)
            for rows in _spans(study.rows, count)
        ]

    def sweep(self, study: _native.Study, out: Path | None) -> _native.Shard:
        merged, count = study.empty(), self._count(study, study.backtests)
        order = self._order(study.ranking)
        instruments = len(order.instruments)
        if out is not None:
            self._write(partial(self._ranking, study, merged, order, count), out)
        elif 1 < instruments >= min(count, study.rows) and instruments * study.rows <= _MOST_SUMS:
            return self._by_instrument(study, order)
        else:
            self._run(self._ranking(study, merged, order, count))
        return merged

    def _by_instrument(self, study: _native.Study, order: Order) -> _native.Shard:
        sums = [b""] * len(order.instruments)
        tasks = [
            _Task(
                _worker.sums,
                replace(order, instruments=[instrument]),
                (),
                study.rows,
                partial(sums.__setitem__, at),
            )
            for at, instrument in enumerate(order.instruments)
        ]
        self._run(tasks)
        return study.shard_of(sums)

    def _write(self, tasks_for: Callable[[Path], list[_Task]], out: Path) -> None:
        """Only workers touch the folder, since the client may not share their disk."""
        if out.suffix.lower() not in (".parquet", ".pq"):
            raise InputError(f"out: workers write Parquet, so expected a .parquet, found {out}")
        out = out.absolute()
        draft = out.with_name(f".warpsweep-{uuid.uuid4().hex}.part")
        tasks = tasks_for(draft)
        parts = [_worker.part_name(task.arguments[0]) for task in tasks]
        try:
            self._on_a_worker(_worker.begin_folder, draft, out)
            self._run(tasks)
            self._on_a_worker(_worker.commit_folder, draft, out, parts)
        except BaseException:
            if self._client.status == "running":
                fire_and_forget(self._client.submit(_worker.discard_folder, draft, pure=False))
            raise

    def scores(self, study: _native.Study, shuffles: int) -> list[float | None]:
        order, found = self._order(study.ranking), dict[Span, list[float | None]]()
        tasks = [
            _Task(
                _worker.scores,
                order,
                (numbers,),
                study.rows * (numbers[1] - numbers[0]),
                partial(found.__setitem__, numbers),
            )
            for numbers in _spans(shuffles, self._count(study, shuffles))
        ]
        self._run(tasks)
        return [score for numbers in sorted(found) for score in found[numbers]]

    def engines(self) -> dict[str, Any]:
        kinds, names = (sorted(set(own)) for own in zip(*self._engines, strict=True))
        return {"engine": "+".join(kinds), "engine_name": " + ".join(names)}
