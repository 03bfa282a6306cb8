"""Keywords, and their values as the text of their flags. None leaves a keyword out."""

import datetime as dt
import difflib
import functools
import inspect
import numbers
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from ._errors import InputError

if TYPE_CHECKING:
    from ._engine import Engine

FilePath: TypeAlias = str | PathLike[str]
Kind: TypeAlias = Literal["auto", "cpu", "gpu", "reference"]
Length: TypeAlias = int | str | dt.timedelta
When: TypeAlias = int | str | dt.date | np.datetime64
Watcher: TypeAlias = bool | Callable[[float], object]
AnyEngine: TypeAlias = "Kind | Engine"
Interval: TypeAlias = str | dt.timedelta
Zone: TypeAlias = str | dt.tzinfo
Columns: TypeAlias = str | Mapping[str, str | int | None] | Sequence[str]
Params: TypeAlias = Mapping[str, float]
Spans: TypeAlias = Mapping[str, tuple[float, float] | tuple[float, float, float] | range | str]
Rows: TypeAlias = pd.DataFrame | Mapping[str, Any] | Sequence[Params] | FilePath
# How the native module takes keywords. A flag that is repeated has several texts.
Words: TypeAlias = dict[str, str | tuple[str, ...]]

_ARGUMENTS = ParamSpec("_ARGUMENTS")
_RESULT = TypeVar("_RESULT")
_UNITS = {"d": 86_400_000_000, "h": 3_600_000_000, "m": 60_000_000, "s": 1_000_000, "ms": 1_000}
_OTHER_NAMES = {"set": "params", "data": "bars", "start": "from_", "end": "to"}


def takes(
    options: type,
) -> Callable[[Callable[_ARGUMENTS, _RESULT]], Callable[_ARGUMENTS, _RESULT]]:
    """Refuses a keyword that `**options` lacks, and lists the rest for help and completion."""

    def decorate(function: Callable[_ARGUMENTS, _RESULT]) -> Callable[_ARGUMENTS, _RESULT]:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
            for name in options.__annotations__
        ]
        known = [parameter.name for parameter in own + shared]

        @functools.wraps(function)
        def checked(*args: _ARGUMENTS.args, **keywords: _ARGUMENTS.kwargs) -> _RESULT:
            for name in keywords.keys() - known:
                close = difflib.get_close_matches(_OTHER_NAMES.get(name, name), known, n=1)
                hint = f"; did you mean {close[0]!r}?" if close else ""
                raise TypeError(f"{function.__name__}() has no keyword {name!r}{hint}")
            return function(*args, **keywords)

        checked.__dict__["__signature__"] = signature.replace(parameters=own + shared)
        return checked

    return decorate


def text(value: object) -> str:
    """A value as it would be typed after its flag."""
    match value:
        case dt.timedelta() | np.timedelta64():
            micros = pd.Timedelta(value) // pd.Timedelta(microseconds=1)
            unit = next((unit for unit, size in _UNITS.items() if micros % size == 0), "us")
            return f"{micros // _UNITS.get(unit, 1)}{unit}" if micros else "0"
        case dt.date():
            return value.isoformat()
        case dt.timezone():
            return str(value).removeprefix("UTC") or "UTC"
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case Mapping():
            return ",".join(f"{key}={'none' if it is None else it}" for key, it in value.items())
        case list() | tuple():
            return ",".join(map(str, value))
    return str(value)


def words_of(options: Mapping[str, object], *groups: type) -> Words:
    """Those of the keywords that are given, and are in one of the groups if any is named."""
    names = [name for group in groups for name in group.__annotations__]
    spelt: dict[str, Callable[[object], Any]] = {"params": _params, "range": _ranges, "rows": _rows}
    return {
        name: spelt.get(name, text)(value)
        for name, value in options.items()
        if value is not None and (name in names or not groups)
    }


def named(keyword: str, values: object) -> Iterable[tuple[Any, Any]]:
    if values is None:
        return ()
    if not isinstance(values, Mapping | pd.Series):
        raise TypeError(f"{keyword}: expected a dict by name, found {type(values).__name__}")
    return values.items()


def _params(params: object) -> tuple[str, ...]:
    return tuple(f"{name}={text(value)}" for name, value in named("params", params))


def _rows(rows: object) -> str:
    """A file's name. A table travels apart, and is called so."""
    return os.fspath(rows) if isinstance(rows, str | PathLike) else "rows"


def _ranges(ranges: object) -> tuple[str, ...]:
    def span(name: str, value: object) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, range) and value:
            value = (value[0], value[-1], value.step)
        # A list is refused, since [10, 20, 30] looks like three values.
        if isinstance(value, tuple) and len(value) in (2, 3):
            return ":".join(map(text, value))
        raise InputError(
            f"range[{name!r}]: expected a tuple (lo, hi) or (lo, hi, step), found "
            f"{reprlib.repr(value)}; to try a list of values, use rows="
        )

    return tuple(f"{name}={span(name, value)}" for name, value in named("range", ranges))


def call_text(function: str, options: Mapping[str, object]) -> str:
    """The call that repeats a result, for its report."""

    def shown(value: object) -> str:
        is_plain = isinstance(value, str | numbers.Real | dt.date | dt.timedelta | PathLike)
        return repr(value) if is_plain else f"<{type(value).__name__}>"

    keywords = (
        f", {name}={repr(value) if name in ('params', 'range', 'columns') else shown(value)}"
        for name, value in options.items()
        if value is not None and name != "progress"
    )
    arguments = "bars" if function == "evolve" else "strategy, bars"
    return f"warpsweep.{function}({arguments}{''.join(keywords)})"
