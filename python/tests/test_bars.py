"""Frames and arrays get the reading and the checks that files get."""

import datetime as dt
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import warpsweep as ws
from common import assert_same


def read(bars, **options):
    return ws.load(bars, engine="cpu", **options).to_pandas()


def yahoo(frame, *symbols):
    """As `yfinance.download` returns it, with other prices for each symbol."""
    frame = frame.astype(float).rename(columns=str.title).tz_convert("America/New_York")
    frame["Adj Close"] = frame["Close"] / 2
    each = {symbol: frame * 2**at for at, symbol in enumerate(symbols)}
    joined = pd.concat(each, axis="columns", names=["Ticker", "Price"]).rename_axis("Datetime")
    return joined.swaplevel(axis="columns").sort_index(axis="columns")


def seconds(frame):
    return frame.index.as_unit("s").asi8


SHAPES = {
    "float64": lambda f: f.astype(float),
    "nullable": lambda f: f.astype("Float64"),
    "arrow": lambda f: f.reset_index().convert_dtypes(dtype_backend="pyarrow"),
    "decimals": lambda f: f.map(lambda value: Decimal(float(value))),
    "unnamed naive index": lambda f: f.tz_localize(None).rename_axis(None),
    "nanoseconds in a zone": lambda f: f.set_axis(f.index.as_unit("ns").tz_convert("Asia/Tokyo")),
    "periods": lambda f: f.tz_localize(None).to_period("min"),
    "a column of times": lambda f: f.reset_index().rename(columns={"time": "Date"}),
    "the index as a column too": lambda f: f.reset_index().set_index("time", drop=False),
    "times as text": lambda f: f.set_axis(f.index.strftime("%Y-%m-%d %H:%M")),
    "times as objects": lambda f: f.set_axis(pd.Index(f.index.to_pydatetime(), dtype=object)),
    "unnamed epoch index": lambda f: f.set_axis(seconds(f)),
    "an index of other counts": lambda f: f.reset_index().set_axis(np.arange(len(f))[::-1] * 3),
    "symbol and time as the index": lambda f: pd.concat({"SPY": f}, names=["symbol"]),
    "arrays": lambda f: {"time": seconds(f) * 10**9, **{k: v.to_numpy() for k, v in f.items()}},
    "lists": lambda f: f.reset_index().to_dict("list"),
    "series": lambda f: dict(f.items()),
    "polars": lambda f: pl.from_pandas(f.reset_index()),
    "lazy polars": lambda f: pl.from_pandas(f.tz_localize(None).reset_index()).lazy(),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_bars(frame, shape):
    assert_same(read(SHAPES[shape](frame)), frame)


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("reset", [False, True])
def test_yfinance(frame, swap, reset):
    def shaped(*symbols):
        shaped = yahoo(frame, *symbols).swaplevel(axis=1) if swap else yahoo(frame, *symbols)
        return shaped.reset_index() if reset else shaped

    assert_same(read(shaped("SPY"), adjust=False)[list(frame)], frame)
    # These are real symbols.
    several = shaped("LOW", "OPEN")
    assert_same(read(several, symbol="OPEN", adjust=False)[list(frame)], frame * 2)
    assert_same(read(several, symbol="LOW")["high"], frame["high"] / 2)
    assert_same(read(several, symbol="LOW", adjust=True)["volume"], frame["volume"] * 2)
    with pytest.raises(ws.InputError, match=r"\['LOW', 'OPEN'\]; choose one with symbol="):
        read(several)


def test_prices_that_cannot_be_adjusted_or_trusted_name_their_keyword(frame):
    with pytest.raises(ws.InputError, match="adjust= needs an adjusted close"):
        read(frame, adjust=True)
    with pytest.raises(ws.InputError, match="as printed with adjust=False"):
        read(frame.assign(adj_close=-1.0))
    slipped = frame.copy()
    slipped.iloc[7, slipped.columns.get_loc("low")] /= 100
    with pytest.raises(ws.InputError, match=r"(?s)row 8: .*wrong unit.*repair=True"):
        read(slipped)


def test_a_zone_applies_only_to_naive_times(frame):
    naive = frame.tz_convert("Europe/Paris").tz_localize(None)
    assert_same(read(naive, timezone="Europe/Paris"), frame)
    assert_same(read(naive, timezone=dt.timezone(dt.timedelta(hours=1))), frame)
    assert_same(read(frame, timezone="Europe/Paris"), frame)


def test_options_name_columns_and_stand_in_for_times(frame):
    odd = frame.rename(columns={"close": "x"})
    assert_same(read(odd, columns={"close": "x"}), frame)
    with pytest.raises(ws.InputError, match='name it with columns="close=NAME"'):
        read(odd)
    timeless = frame.reset_index(drop=True)
    with pytest.raises(ws.InputError, match='as in interval="1d"'):
        read(timeless)
    found = read(timeless, interval=dt.timedelta(hours=1))
    assert found.index[1] - found.index[0] == pd.Timedelta(hours=1)


@pytest.mark.parametrize("convert", [lambda f: f, lambda f: pl.from_pandas(f.reset_index())])
def test_faulty_rows_are_refused_skipped_or_repaired(frame, convert):
    frame.iloc[4, frame.columns.get_loc("low")] = -1
    with pytest.raises(ws.InputError, match=r"(?s)^bars: .*row 5.*repair=True.*count from 1"):
        read(convert(frame))
    with pytest.warns(ws.InputWarning, match="dropped 1 faulty row") as caught:
        assert_same(read(convert(frame), repair=True), frame.drop(frame.index[4]))
    assert caught[0].filename == __file__
    frame.iloc[4] = np.nan
    with pytest.warns(ws.InputWarning, match="skipped 1 row with a missing"):
        assert_same(read(convert(frame)), frame.dropna())


@pytest.mark.parametrize("convert", [lambda f: f, lambda f: pl.from_pandas(f.reset_index())])
def test_other_columns_serve_input(frame, convert):
    rule = "enter_long when {0}\nexit_long when not {0}"
    expected = ws.run(rule.format("(close > open)"), frame)
    frame["Went Up"] = frame["close"] > frame["open"]
    found = ws.run("input went_up\n" + rule.format("went_up"), convert(frame))
    assert found.metrics == expected.metrics and found.metrics["trades"] > 100


def test_an_indicator_reads_a_column_by_its_name(frame):
    frame["funding"] = frame["volume"]
    found = ws.indicator("sma(funding, n)", frame, params={"n": 5})
    assert_same(found, ws.indicator("sma(volume, n)", frame, params={"n": 5}))


@pytest.mark.parametrize(
    ("bars", "message"),
    [
        (pd.DataFrame(), "bars: expected rows of bars, but it is empty"),
        (pl.DataFrame(), "it is empty"),
        ({}, "it is empty"),
        ({"time": [1, 2], "close": [1.0]}, "of one length, found {'time': 2, 'close': 1}"),
        ({"close": np.ones((3, 2))}, "expected 'close' to have one axis, found 2"),
        ({"time": ["2024-01-01", "2024-01-02"], "close": [[1, 2], [3]]}, "close"),
        ({"time": ["2024-01-01"], "close": [1.0]}, "expected two or more bars, found 1"),
        ({"time": ["2024-01-01", "2024-01-02"], "close": [1, np.inf]}, "row 2"),
        ({"time": pd.to_datetime(["2024-01-01", None, "2024-01-03"]), "close": [1, 2, 3]}, "row 2"),
        ("no/such--to.csv", "cannot read no/such--to.csv: no such file"),
        (1, "expected two or more bars"),
        (True, 'bars="True": expected a whole number'),
    ],
)
def test_bad_bars_are_refused(bars, message):
    with pytest.raises(ws.InputError, match=re.escape(message)):
        read(bars)
