"""What does the work: the CPU, a GPU or the reference interpreter."""

import os
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from . import _native
from ._errors import InputError
from ._keywords import Kind, Words, words_of
from ._options import Resources


class Device(TypedDict):
    index: int
    name: str
    memory_bytes: int
    compute_capability: list[int]
    unusable: str | None


class Usage(TypedDict):
    uploaded_bytes: int
    downloaded_bytes: int
    plan_bytes: int
    allocations: int
    allocated_bytes: int
    reused_series: int
    compiled_strategies: int
    compile_microseconds: int


def devices() -> list[Device]:
    """Every GPU. With none, it raises a GpuError that says why, and what to do."""
    return _native.devices()


class Engine:
    """An open engine, for `engine=`. It can be used from several threads.

    "auto" takes a GPU if there is one, and "gpu" never falls back.
    """

    def __init__(
        self,
        kind: Kind = "auto",
        *,
        device: int | Literal["all"] | None = None,
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        options = {"engine": kind, "device": device, "threads": threads, "memory": memory}
        self._words = words_of(options)
        self._opened = os.getpid(), _native.Engine(self._words)

    @property
    def _handle(self) -> _native.Engine:
        # A forked process has none of its parent's threads, and would wait for them for ever.
        if self._opened[0] != os.getpid():
            self._opened = os.getpid(), _native.Engine(self._words)
        return self._opened[1]

    @property
    def kind(self) -> str:
        """ "cpu", "gpu" or "reference"."""
        return self._handle.kind

    @property
    def name(self) -> str:
        """What it runs on, for people to read."""
        return self._handle.name

    @property
    def device(self) -> int | None:
        """The number of its GPU, or of its first."""
        return self._handle.device

    @property
    def reason(self) -> str | None:
        """Why it was chosen, if the choice was left open."""
        return self._handle.reason

    def usage(self) -> Usage:
        """What it has moved and allocated so far."""
        usage: Usage = self._handle.usage()
        return usage

    def release(self) -> None:
        """Frees the memory that waits for reuse. Markets and series stay."""
        self._handle.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return shared, (self._words,)

    def __repr__(self) -> str:
        return f"<warpsweep.Engine {self.kind}: {self.name}>"


_SHARED: dict[frozenset[object], Engine] = {}


def _key(words: Words) -> frozenset[object]:
    return frozenset({"engine": "auto", **words}.items())


def shared(words: Words) -> Engine:
    """This process's engine for these keywords, since a GPU takes a while to open."""
    if _key(words) not in _SHARED:
        limits: dict[str, Any] = dict(words)
        engine = Engine(limits.pop("engine", "auto"), **limits)
        settled = words_of({"device": engine.device, **limits, "engine": engine.kind})
        _SHARED[_key(words)] = _SHARED.setdefault(_key(settled), engine)
    return _SHARED[_key(words)]


def chosen(options: Mapping[str, object], work: float | None = None) -> Engine:
    """The engine that a call's keywords name. `work` is the call's, in seconds of one core."""
    engine = options.get("engine")
    if isinstance(engine, Engine):
        for name in words_of({**options, "engine": None}, Resources):
            raise InputError(f"{name}= cannot go with an open Engine; give it to Engine(...)")
        return engine
    words = words_of(options, Resources)
    is_open = _key(words) in _SHARED
    if engine in (None, "auto") and work is not None and not is_open:
        return shared(words if _native.wants_gpu(words, work) else {**words, "engine": "cpu"})
    return shared(words)
