"""Frames and arrays as the columns that the file reader takes, and columns as frames."""

import datetime as dt
import io
import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from . import _native
from ._errors import InputError
from ._keywords import Words, text

_PARTS = {"open", "high", "low", "close", "adj close", "volume"}


def is_polars(value: object) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, polars.DataFrame | polars.LazyFrame)


def read(frame: Any, words: Words) -> _native.Bars:
    """Checks a pandas or Polars frame, or a dict of arrays, as a file would be."""
    try:
        if is_polars(frame):
            return _native.Bars.of_bytes(_arrow_stream(frame), words)
        if isinstance(frame, Mapping):
            frame = _of_arrays(frame)
        if isinstance(frame.columns, pd.MultiIndex):
            words = dict(words)
            frame = _one_symbol(frame, str(words.pop("symbol", "")) or None)
        if frame.empty:
            raise InputError("expected rows of bars, but it is empty")
        return _native.Bars.of_columns([_column(*column) for column in _columns(frame)], words)
    except InputError as error:
        counting = " (rows count from 1)" if re.search(r"\brows? \d", str(error)) else ""
        raise InputError(f"{error}{counting}") from None


def _arrow_stream(frame: Any) -> bytes:
    polars, stream = sys.modules["polars"], io.BytesIO()
    frame.lazy().cast({polars.Boolean: polars.Float32}).collect().write_ipc_stream(stream)
    return stream.getvalue()


def _of_arrays(arrays: Mapping[Any, Any]) -> pd.DataFrame:
    for name, values in arrays.items():
        axes = len(values.shape) if hasattr(values, "shape") else np.array(values, object).ndim
        if axes != 1:
            raise InputError(f"expected {name!r} to have one axis, found {axes}")
    lengths = {name: len(values) for name, values in arrays.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(f"expected arrays of one length, found {lengths}")
    return pd.DataFrame(dict(arrays))


def _one_symbol(frame: pd.DataFrame, symbol: str | None) -> pd.DataFrame:
    """Takes apart yfinance's two rows of names. A symbol may be a word such as LOW or OPEN."""
    levels = [frame.columns.get_level_values(at) for at in range(frame.columns.nlevels)]
    if len(levels) != 2:
        raise InputError(f"expected one or two levels of column names, found {len(levels)}")
    names, owners = sorted(levels, key=lambda level: -len({str(n).lower() for n in level} & _PARTS))
    # After reset_index(), the time's name is in the first level, whichever that is.
    is_shared = levels[1] == ""
    symbols = list(dict.fromkeys(map(str, owners[~is_shared])))
    found = [own for own in symbols if symbol is None or own.lower() == symbol.lower()]
    if len(found) != 1:
        wanted = "one symbol" if symbol is None else f"the symbol {symbol!r}"
        raise InputError(f"expected {wanted}, found {symbols}; choose one with symbol=")
    is_kept = is_shared | (owners.astype(str) == found[0])
    kept = np.where(is_shared, levels[0], names)[is_kept]
    return frame.loc[:, is_kept].set_axis(kept, axis="columns")


def _columns(frame: pd.DataFrame) -> list[tuple[str, "pd.Series[Any]"]]:
    columns = [(str(name), values) for name, values in frame.items()]
    taken, levels = {name for name, _ in columns}, []
    for at, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(at)
        # Small whole numbers with no name only count the rows, and large ones are times.
        is_count = types.is_integer_dtype(level) and level.max() < 10_000_000 + len(frame)
        if name is None and is_count:
            continue
        label = "time" if name is None else str(name)
        if label not in taken:
            levels.append((label, pd.Series(level)))
    return levels + columns


def _column(name: str, values: "pd.Series[Any]") -> tuple[str, str, Any]:
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    if types.is_datetime64_any_dtype(values):
        index = pd.DatetimeIndex(values)
        zone = "wall" if index.tz is None else _zone_name(index.tz)
        # Times in a zone with no name go as text, whose offsets show it.
        if zone:
            return name, zone, micros(index)
    # Times in nanoseconds have more digits than a float.
    if types.is_signed_integer_dtype(values) and not values.hasnans:
        return name, "whole", values.to_numpy(np.int64)
    if types.is_numeric_dtype(values) and not types.is_complex_dtype(values):
        return name, "float", values.to_numpy(np.float64, na_value=np.nan)
    if types.infer_dtype(values) == "boolean":
        return _column(name, values.astype("boolean"))
    cells = zip(values, values.isna(), strict=True)
    return name, "text", [None if is_absent else str(cell) for cell, is_absent in cells]


def _zone_name(zone: dt.tzinfo) -> str | None:
    if (offset := zone.utcoffset(None)) is not None:
        return text(dt.timezone(offset))
    return getattr(zone, "key", None) or getattr(zone, "zone", None)


def micros(index: pd.DatetimeIndex) -> NDArray[np.int64]:
    """Microseconds since 1970: in UTC, or on the wall clock where there is no zone."""
    naive = index if index.tz is None else index.tz_convert(None)
    return naive.to_numpy().astype("datetime64[us]").view(np.int64)


def times(values: NDArray[np.int64]) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(values.view("datetime64[us]"), name="time").tz_localize("UTC")


def table(columns: list[tuple[str, bool, Any]], index: int = 0) -> pd.DataFrame:
    """The native module's columns, so many of them as the index. Two may have one name."""
    names = [name for name, _, _ in columns]
    values = [times(own) if is_time else own for _, is_time, own in columns]
    values = [pd.array(own, dtype=str) if isinstance(own, list) else own for own in values]
    frame = pd.DataFrame(dict(enumerate(values)))
    if index:
        frame = frame.set_index(list(range(index))).rename_axis(names[:index])
    return frame.set_axis(names[index:], axis="columns")
