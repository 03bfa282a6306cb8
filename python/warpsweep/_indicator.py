"""One expression of the language, over ranges of its free names."""

from collections.abc import Mapping
from typing import Any, Literal, Unpack, overload

import pandas as pd

from . import _frames, _native
from ._engine import chosen
from ._errors import InputError
from ._keywords import named, takes, words_of
from ._market import Bars, read_one, resident
from ._options import Indicator, Ranges, Reading, Resources, Window
from ._progress import Meter
from ._series import DeviceSeries, Values, engine_of, on_engine


@overload
def indicator(
    expression: str,
    bars: Bars | None = None,
    *,
    inputs: Mapping[str, Values] | None = None,
    to_device: Literal[False] = False,
    **options: Unpack[Indicator],
) -> pd.DataFrame: ...


@overload
def indicator(
    expression: str,
    bars: Bars | None = None,
    *,
    inputs: Mapping[str, Values] | None = None,
    to_device: Literal[True],
    **options: Unpack[Indicator],
) -> DeviceSeries: ...


@takes(Indicator)
def indicator(
    expression: str,
    bars: Bars | None = None,
    *,
    inputs: Mapping[str, Values] | None = None,
    to_device: bool = False,
    **options: Unpack[Indicator],
) -> pd.DataFrame | DeviceSeries:
    """Computes an expression such as "sma(close, n)" for each combination of its free names.

    Each needs `range=` or `params=`, or is a series: one of `inputs`, or a column of the bars.
    With `inputs` and no bars, an input may have several rows, and each gets every combination.

    The frame has a column a combination, with NaN until it is formed. `to_device=True` leaves the
    values in the engine's memory instead, with a row for each.
    """
    if not isinstance(expression, str):
        raise TypeError(f"expression: expected text, found {type(expression).__name__}")
    series = {str(name): values for name, values in named("inputs", inputs)}

    def compile_with(names: list[str]) -> _native.Indicator:
        return _native.Indicator(expression, names, words_of(options, Ranges))

    compiled = compile_with(list(series))
    source: Any
    index: pd.Index[Any] | None
    if bars is None and series:
        for name in words_of(options, Reading, Window):
            raise InputError(f"{name}= needs bars, and there are only inputs")
        own = next(filter(None, map(engine_of, series.values())), None)
        engine = own if own and not words_of(options, Resources) else chosen(options)
        index = _shared_index(series)
        handles = [on_engine(name, values, engine) for name, values in series.items()]
        source, copies = (engine._handle, handles), max(len(h.first_valid) for h in handles)
    else:
        given = read_one(bars, options)
        columns = {*given.bars.other_columns, *(given.market._inputs if given.market else ())}
        columns -= {name for key in ("params", "range") for name, _ in named(key, options.get(key))}
        compiled = compile_with([*series, *(name for name in compiled.params if name in columns)])
        window = range(*given.bars.window(words_of(options, Window)))
        own = next(filter(None, map(engine_of, series.values())), None)
        is_open = not given.market and not words_of(options, Resources)
        where = {"engine": own} if own and is_open else options
        # A result that stays is for other GPU work, so the size of this job does not count.
        work = float("inf") if to_device else compiled.work(window.stop)
        [market] = resident([given], where, work)
        for name, values in series.items():
            market = market.with_input(name, values)
        engine, source, copies = market.engine, (market._handle, window.start, window.stop), 1
        index = None if to_device else _frames.times(given.bars.times(window.start, window.stop))

    labels = [label or expression.strip() for label in compiled.labels()]
    with Meter("computing", options.get("progress")) as meter:
        meter.plan(0, copies * len(labels))
        if to_device:
            return DeviceSeries(compiled.to_device(source, meter.tick), engine, flat=False)
        values = compiled.to_host(source, meter.tick)
    headings = pd.MultiIndex.from_product([range(copies), labels]) if copies > 1 else labels
    return pd.DataFrame(values.T, index=index, columns=headings, copy=False)


def _shared_index(series: Mapping[str, object]) -> "pd.Index[Any] | None":
    """Inputs are paired by position, so pandas ones must agree on their index."""
    indexes = {name: own.index for name, own in series.items() if isinstance(own, pd.Series)}
    first = next(iter(indexes), "")
    for name, index in indexes.items():
        if not index.equals(indexes[first]):
            raise InputError(f"the inputs {first!r} and {name!r} differ in their index; align them")
    return indexes.get(first)
