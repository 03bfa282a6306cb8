"""Zones, dates and sessions, from frames."""

import datetime as dt
import pickle
from pathlib import Path

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
import warpsweep as ws

NEW_YORK = "America/New_York"
AT_THE_OPEN = 'buy when hour == 9 and minute == 30\nsell when is_last("1d")'


def closes(index: pd.DatetimeIndex) -> pd.DataFrame:
    prices = 100.0 + np.arange(1, len(index) + 1)
    return pd.DataFrame(dict.fromkeys(["open", "high", "low", "close"], prices), index=index)


def stock_days() -> pd.DataFrame:
    """Half hours on a wall clock, on either side of the day on which New York's changes."""
    times = pd.date_range("2024-03-08", "2024-03-12", freq="30min")
    return closes(times[(times.day_of_week < 5) & (times.hour >= 8) & (times.hour < 18)])


def entries(result: ws.Run) -> list[str]:
    return list(result.trades["entry_time"].dt.strftime("%d %H:%M"))


@pytest.mark.parametrize("zone", ["Asia/Tokyo", dt.timezone(dt.timedelta(hours=9)), NEW_YORK])
def test_daily_bars_are_their_own_dates(zone: str | dt.tzinfo) -> None:
    frame = closes(pd.date_range("2024-06-03", periods=5, tz=zone))
    market = ws.load(frame, engine="cpu").with_input("x", frame["close"])
    assert market.to_pandas().index[0] == pd.Timestamp("2024-06-03", tz="UTC")
    source = (
        'timezone "America/Los_Angeles"\ninput x\nbuy when weekday == 1 and x == 101\nsell when 1'
    )
    assert entries(ws.run(source, market)) == ["04 00:00"]


def test_daily_bars_in_parquet_are_their_own_dates(tmp_path: Path) -> None:
    frame = closes(pd.date_range("2024-06-03", periods=5, tz="Asia/Tokyo", name="date"))
    frame.to_parquet(tmp_path / "days.parquet")
    found = ws.load(tmp_path / "days.parquet", engine="cpu").to_pandas().index
    assert list(found.strftime("%a %H")) == ["Mon 00", "Tue 00", "Wed 00", "Thu 00", "Fri 00"]


@pytest.mark.parametrize("zone", [NEW_YORK, dateutil.tz.gettz(NEW_YORK)])
def test_a_frame_keeps_its_clock(zone: str | dt.tzinfo) -> None:
    market = ws.load(stock_days().tz_localize(zone), engine="cpu")
    assert "2024-03-08T08:00:00-05:00 to 2024-03-11T17:30:00-04:00" in repr(market)
    assert entries(ws.run(AT_THE_OPEN, market)) == ["08 15:00", "11 14:00"]


def test_a_strategy_in_a_zone_needs_to_know_the_frames() -> None:
    source = f'timezone "{NEW_YORK}"\n{AT_THE_OPEN}'
    with pytest.raises(ws.InputError, match=f"timezone=.{NEW_YORK}"):
        ws.run(source, stock_days())
    assert entries(ws.run(source, stock_days(), timezone=NEW_YORK)) == ["08 15:00", "11 14:00"]


def test_a_pickled_market_keeps_its_zone_and_session() -> None:
    market = ws.load(stock_days(), timezone=NEW_YORK, session="09:30-16:00", engine="cpu")
    source = 'buy when is_first("4h") and hour == 13\nsell when position'
    for own in market, pickle.loads(pickle.dumps(market)):
        assert entries(ws.run(source, own)) == ["08 19:00", "11 18:00"]


def test_bars_may_be_stamped_at_their_end() -> None:
    frame = closes(pd.date_range("2024-06-03 09:31", periods=10, freq="min"))
    assert list(ws.load(frame, stamps="end", resample="5m").to_pandas()["close"]) == [105, 110]
