"""A strategy's source, and the rows that the caller lists for it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _frames, _native
from ._errors import InputError, about, warn
from ._keywords import FilePath, named

# Params' names, and one row's values after another's.
Listed: TypeAlias = tuple[list[str], NDArray[np.float64]]

# What a sweep's table or file has beside the params.
_RESULTS = {*_native.METRICS, "row", "data", "score", "mean", "deviation", "median", "worst"}


@dataclass(frozen=True)
class Source:
    """All that another process needs to compile the same strategy."""

    name: str
    text: str

    def compile(self) -> _native.Strategy:
        return _native.Strategy(self.name, self.text)


def is_file(path: object) -> TypeGuard[FilePath]:
    # Unlike Path's, this test does not raise for text that is too long to be a name.
    return isinstance(path, str | os.PathLike) and os.path.isfile(path)  # noqa: PTH113


def prepare(strategy: object) -> tuple[Source, _native.Strategy]:
    """Compiles source text, a file or a sample, and gives the compiler's warnings."""
    if not isinstance(strategy, str | os.PathLike):
        found = type(strategy).__name__
        raise TypeError(f"strategy: expected source text, a path or a sample's name, found {found}")
    name = os.fspath(strategy)
    if isinstance(strategy, str) and name.isidentifier() and not is_file(name):
        with about(f"there is no file `{name}`"):
            text = _native.Strategy.sample(name)
    elif not isinstance(strategy, str) or is_file(name) or re.fullmatch(r"\S+|.*\.dsl", name):
        text = _native.Strategy.read(name)
    else:
        name, text = "strategy", name
    source = Source(name, text)
    compiled = source.compile()
    if compiled.warnings:
        warn(compiled.warnings)
    return source, compiled


def _frame_of(rows: Any) -> pd.DataFrame:
    try:
        if isinstance(rows, str | os.PathLike):
            if Path(rows).suffix.lower() in (".parquet", ".pq"):
                return pd.read_parquet(Path(rows))
            # As a header, pandas would rename the second of two equal names.
            lines = pd.read_csv(Path(rows), header=None, dtype=str, keep_default_na=False)
            return lines[1:].set_axis([name.strip() for name in lines.iloc[0]], axis="columns")
        return pd.DataFrame(rows.lazy().collect().to_dict() if _frames.is_polars(rows) else rows)
    except (OSError, ValueError) as why:
        raise InputError(f"expected a table with a column a param: {why}") from None


def listed(keywords: Mapping[str, object], params: list[str]) -> Listed | None:
    """A param with no column keeps its default, and `params=` overrides a column."""
    if (rows := keywords.get("rows")) is None:
        return None
    with about("rows"):
        frame = _frame_of(rows)
        columns: dict[str, Any] = {}
        for label, values in frame.items():
            name = str(label)
            # A param may share a name with a metric, which then comes second.
            if name in _RESULTS and (name in columns or name not in params):
                continue
            if name in columns:
                raise InputError(f"two columns are named `{name}`")
            columns[name] = values
        if not columns or frame.empty:
            raise InputError(f"expected one or more rows, with columns for some of {params}")
        for name, value in named("params", keywords.get("params")):
            if name in columns:
                columns[name] = pd.Series([value] * len(frame))
        numbers = [_numbers(name, values) for name, values in columns.items()]
    return list(columns), np.column_stack(numbers).reshape(-1)


def _numbers(name: str, values: "pd.Series[Any]") -> NDArray[np.float64]:
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    for at in np.flatnonzero(~np.isfinite(numbers) | (values.dtype.kind in "mM"))[:1]:
        found = values.iloc[at]
        raise InputError(f"expected a finite number for `{name}` at position {at}, found {found}")
    return numbers
