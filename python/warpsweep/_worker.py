"""What runs on a Dask cluster. A task may run twice, and then gives the same bits."""

import asyncio
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin, get_worker

from . import _native
from ._engine import Engine, devices, shared
from ._errors import Error, GpuError, InputError
from ._keywords import Words
from ._strategy import Source

Tick: TypeAlias = Callable[[float], None]
Span: TypeAlias = tuple[int, int]

# An engine uses all of its cores or its GPU on one task, and each call has memory of its own.
_TURN = threading.Lock()
_ADMISSION_SECONDS = 10


def parcel_name(client: str, key: str = "") -> str:
    return f"warpsweep/{client}/{key}"


class Parcel(WorkerPlugin):
    """Bars or listed rows. Dask gives a plugin once to each worker, even a later one."""

    def __init__(self, content: Any) -> None:
        self.content = content
        self.markets: dict[Engine, _native.Market] = {}

    def market(self, engine: Engine) -> _native.Market:
        if isinstance(self.content, dict):
            self.content = _native.Bars.of_arrays(self.content)
        if engine not in self.markets:
            self.markets[engine] = _native.Market(engine._handle, self.content, "")
        return self.markets[engine]


class Janitor(SchedulerPlugin):
    """Drops the parcels of a client that has left, which Dask would keep."""

    name = "warpsweep"
    idempotent = True

    def __init__(self) -> None:
        self.chores: set[asyncio.Task[Any]] = set()

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        for name in [
            name for name in scheduler.worker_plugins if name.startswith(parcel_name(client))
        ]:
            chore = asyncio.create_task(self.drop(scheduler, name))
            self.chores.add(chore)
            chore.add_done_callback(self.chores.discard)

    async def drop(self, scheduler: Scheduler, name: str) -> None:
        # The workers often leave with the client.
        with suppress(OSError):
            await scheduler.unregister_worker_plugin(None, name)


async def admitted(key: str, dask_scheduler: Scheduler) -> None:
    """Waits for the scheduler to take in a task's graph, unless it has refused it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_ADMISSION_SECONDS):
            while key not in dask_scheduler.tasks:
                await asyncio.sleep(0.01)


@dataclass(frozen=True)
class Order:
    """A sweep without its data, so that each task can carry it."""

    version: str
    source: Source
    words: Words
    ranking: tuple[int, int | None, list[Span]]
    resources: Words
    # Each instrument's parcel and name, and the parcel of any listed rows.
    instruments: list[tuple[str, str]]
    listed: str | None


@dataclass(frozen=True)
class Done:
    value: Any
    engine: str
    engine_name: str


class Abandoned(Error):
    """Nobody waits for the task any more."""


def _engine(worker: Worker, resources: Words) -> Engine:
    """A GPU's planning takes every core. A CPU engine takes those that Dask gave the worker."""
    kind = resources.get("engine", "auto")
    has_gpu = kind == "gpu"
    with suppress(GpuError):
        has_gpu |= kind == "auto" and any(device["unusable"] is None for device in devices())
    return shared(resources if has_gpu else {"threads": str(worker.state.nthreads), **resources})


def perform(step: Callable[..., Any], order: Order, *arguments: Any) -> Done:
    """Takes one of the steps below on this worker's engine."""
    worker = get_worker()
    if order.version != _native.VERSION:
        raise InputError(
            f"the worker {worker.address} has Warpsweep {_native.VERSION}, and the client has "
            f"{order.version}; install one release on all of them"
        )
    key = worker.get_current_task()

    def tick(_: float) -> None:
        # Dask cannot stop a task that has begun. It marks it, and waits.
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":
            raise Abandoned(key)

    def parcel(name: str) -> Parcel:
        found = worker.plugins.get(name)
        if not isinstance(found, Parcel):
            raise Error(f"the worker {worker.address} no longer has the bars or the rows")
        return found

    with _TURN:
        tick(0)
        engine = _engine(worker, order.resources)
        markets = [parcel(own).market(engine).named(name) for own, name in order.instruments]
        listed = parcel(order.listed).content if order.listed else None
        inputs = SimpleNamespace(strategies=[order.source.compile()], listed=listed)
        study = _native.Study(order.words, inputs, markets, order.ranking)
        return Done(step(study, tick, *arguments), engine.kind, engine.name)


def shard(study: _native.Study, tick: Tick, rows: Span, draft: Path | None) -> bytes:
    if draft and not draft.is_dir():
        raise _unshared(draft)
    return study.shard(rows, draft and draft / part_name(rows), tick).encode()


def sums(study: _native.Study, tick: Tick) -> bytes:
    return study.sums(tick)


def scores(study: _native.Study, tick: Tick, numbers: Span) -> list[float | None]:
    return study.scores(numbers, tick)


def part_name(rows: Span) -> str:
    """Names sort in row order."""
    return f"rows-{rows[0]:010}.parquet"


def _unshared(draft: Path) -> InputError:
    return InputError(f"out: {draft.parent} must be a folder that all of the workers share")


def begin_folder(draft: Path, out: Path) -> None:
    if out.exists():
        raise InputError(f"out: {out} exists already; choose another name")
    try:
        draft.mkdir(exist_ok=True)
    except OSError as why:
        raise InputError(f"out: a worker cannot write in {out.parent}: {why.strerror}") from None


def commit_folder(draft: Path, out: Path, parts: list[str]) -> None:
    """The folder takes its name only once it is complete."""
    if out.is_dir() and not draft.exists():
        return
    if not all((draft / part).is_file() for part in parts):
        raise _unshared(draft)
    for stray in {path.name for path in draft.iterdir()} - set(parts):
        # A killed worker's unfinished file.
        (draft / stray).unlink(missing_ok=True)
    draft.rename(out)


def discard_folder(draft: Path) -> None:
    # Under another name, tasks that are still running can add nothing to it.
    with suppress(FileNotFoundError):
        shutil.rmtree(draft.rename(draft.with_suffix(".gone")), ignore_errors=True)
