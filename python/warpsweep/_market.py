"""Bars that are resident on an engine, and the ways in which a call is given its bars."""

import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeAlias, Unpack

import numpy as np
import pandas as pd

from . import _frames, _native
from ._engine import Engine, chosen
from ._errors import InputError, about, warn
from ._keywords import FilePath, Words, takes, words_of
from ._options import Load, Reading, Resources
from ._series import Values, on_engine

_SYNTHETIC_BARS = 100_000


class PolarsFrame(Protocol):
    def collect_schema(self) -> Any: ...


class Market:
    """Bars on an engine, from `load`. Pass it as `bars` to any number of calls."""

    def __init__(self, bars: _native.Bars, engine: Engine, name: str) -> None:
        self._bars, self._engine, self._name = bars, engine, name
        self._inputs: tuple[str, ...] = ()
        self._path: Path | None = None
        self._uploaded = engine._handle, _native.Market(engine._handle, bars, name)

    @property
    def _handle(self) -> _native.Market:
        engine = self._engine._handle
        if self._uploaded[0] is not engine:
            self._check_portable("another process")
            self._uploaded = engine, _native.Market(engine, self._bars, self._name)
        return self._uploaded[1]

    @cached_property
    def _fingerprint(self) -> str:
        return f"{self._handle.fingerprint()} {self._bars.calendar}"

    def _check_portable(self, place: str) -> None:
        for name in self._inputs:
            raise InputError(
                f"the input `{name}` is bound on this engine, and cannot go to {place}; make it a "
                "column of the bars"
            )

    @property
    def engine(self) -> Engine:
        """The engine that holds the bars."""
        return self._engine

    def __len__(self) -> int:
        return len(self._bars)

    def to_pandas(self) -> pd.DataFrame:
        """The bars as they were understood: float32, by their opening times in UTC."""
        arrays = self._bars.arrays()
        index = _frames.times(arrays.pop("time")[0])
        return pd.DataFrame(arrays, index=index)

    def with_input(self, name: str, series: Values) -> "Market":
        """The same bars, with one value a bar that a strategy reads after `input name`.

        The values are copied within the engine's memory. An array on a GPU never leaves it.
        """
        if isinstance(series, pd.Series) and isinstance(series.index, pd.DatetimeIndex):
            own, forms = self._bars.times(0, len(self)), [series.index]
            if self._bars.is_dated:
                forms.append(series.index.tz_localize(None).normalize())
            if not any(np.array_equal(_frames.micros(times), own) for times in forms):
                raise InputError(
                    f"`{name}` has other times than the bars; reindex it to their to_pandas().index"
                )
        values = on_engine(name, series, self._engine)
        if (rows := len(values.first_valid)) != 1:
            raise InputError(f"`{name}` has {rows} rows; choose one, as in series[0]")
        handle = self._handle.with_input(name, values)
        market = object.__new__(Market)
        market.__dict__.update(self.__dict__)
        market._inputs, market._uploaded = (*self._inputs, name), (self._engine._handle, handle)
        return market

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_portable("another process")
        return _restore, (self._bars.arrays(), self._engine, self._name)

    def __repr__(self) -> str:
        first, last = map(self._bars.format_time, (0, len(self) - 1))
        return (
            f"<warpsweep.Market {self._name}: {len(self):,} bars of {self._bars.interval}, "
            f"{first} to {last}, on {self._engine.name}>"
        )


def _restore(arrays: dict[str, Any], engine: Engine, name: str) -> Market:
    return Market(_native.Bars.of_arrays(arrays), engine, name)


Bars: TypeAlias = Market | FilePath | pd.DataFrame | PolarsFrame | Mapping[str, Any] | int
Instruments: TypeAlias = Sequence[Bars] | Mapping[str, Bars]


@takes(Load)
def load(bars: Bars | None = None, **options: Unpack[Load]) -> Market:
    """Reads and checks bars, and puts them on an engine once.

    `bars` is a path, a name such as "BTCUSDT:1m", a pandas or Polars frame, a dict of arrays, or a
    number of synthetic minutes. Other numeric columns serve a strategy's `input`.
    """
    given = read_one(bars, options)
    if given.market:
        given.market._check_portable("another engine")
    market = Market(given.bars, chosen(options), given.name)
    # No result may be written over its file, wherever the working folder has moved to by then.
    market._path = next((Path(path).absolute() for path in paths(bars)), None)
    return market


@dataclass
class Given:
    """An instrument's bars, which may be on no engine yet."""

    name: str
    bars: _native.Bars
    market: Market | None = None


def _refuse(words: Words, why: str) -> None:
    for name, value in words.items():
        if value != "False":
            raise InputError(f"{name}= {why}")


def _is_bars(value: object) -> bool:
    kinds = Market, str, os.PathLike, pd.DataFrame, Mapping
    return isinstance(value, kinds) or _frames.is_polars(value)


def read_one(bars: object, options: Mapping[str, object], name: str | None = None) -> Given:
    words = words_of(options, Reading)
    if isinstance(bars, Market):
        _refuse(words, "says how to read bars, and a Market is read already; give it to load()")
        return Given(name or bars._name, bars._bars, bars)
    if bars is None:
        warn(f"using {_SYNTHETIC_BARS:,} synthetic bars; bars= reads real ones")
        bars = _SYNTHETIC_BARS
    if isinstance(bars, numbers.Integral):
        made = _native.Bars.synthetic({**words, "bars": str(bars)})
        return Given(name or "synthetic minutes", made)
    if isinstance(bars, str | os.PathLike):
        given = Given(name or os.fspath(bars), _native.Bars.read(bars, words))
    elif _is_bars(bars) and not _instruments(bars):
        with about(name or "bars"):
            given = Given(name or str(words.get("symbol", "bars")), _frames.read(bars, words))
    else:
        raise TypeError(
            f"{name or 'bars'}: expected a path, a pandas or Polars frame, a dict of arrays or a "
            f"Market, found {type(bars).__name__}"
            + ("; only sweep() takes several instruments" if _instruments(bars) else "")
        )
    for remark in given.bars.remarks:
        warn(f"{given.name}: {remark}")
    return given


def _instruments(bars: object) -> list[tuple[str | None, object]]:
    """Each of several instruments with any name that it is given, or else none."""
    if isinstance(bars, list | tuple):
        is_named = Market, str, os.PathLike
        names = [None if isinstance(b, is_named) else f"bars[{at}]" for at, b in enumerate(bars)]
        return list(zip(names, bars, strict=True))
    if isinstance(bars, Mapping) and all(map(_is_bars, bars.values())):
        return [(str(name), own) for name, own in bars.items()]
    return []


def read_all(bars: object, options: Mapping[str, object]) -> list[Given]:
    all_given = [read_one(own, options, name) for name, own in _instruments(bars) or [(None, bars)]]
    names = [given.name for given in all_given]
    for at, given in enumerate(all_given):
        given.name = given.name if names.count(given.name) == 1 else f"{given.name}[{at}]"
    return all_given


def paths(bars: object) -> list[str]:
    """The files and folders that a call's bars come from, or came from when they were loaded."""
    each = [own for _, own in _instruments(bars)] or [bars]
    each = [own._path if isinstance(own, Market) else own for own in each]
    return [os.fspath(own) for own in each if isinstance(own, str | os.PathLike)]


def resident(all_given: list[Given], options: Mapping[str, object], work: float) -> list[Market]:
    """Uploads those that are on no engine yet: beside the others, or where the keywords say."""
    engine = next((given.market.engine for given in all_given if given.market), None)
    if engine is None:
        engine = chosen(options, work)
    else:
        is_own = options.get("engine") in (engine, engine.kind, "auto")
        words = words_of({**options, "engine": None} if is_own else options, Resources)
        _refuse(words, "cannot go with a Market, which is on an engine already; give it to load()")
    return [given.market or Market(given.bars, engine, given.name) for given in all_given]
