"""Python gives the command line's numbers exactly, under its names."""

import dataclasses

import pandas as pd
import pytest
import warpsweep as ws
from common import CROSS

TERMS = {"fee": "2bp", "slippage": "0.01%", "cash": 5e3, "from_": "2024-01-01T02:00", "to": 2_900}


def flags(keywords):
    def words(name, value):
        flag = "--" + {"params": "set"}.get(name, name).strip("_").replace("_", "-")
        if isinstance(value, dict):
            spans = {k: ":".join(map(str, v)) if name == "range" else v for k, v in value.items()}
            return [f"{flag}={key}={span}" for key, span in spans.items()]
        if isinstance(value, bool):
            return [flag if value else f"--no-{name}"]
        return [f"{flag}={value}"]

    return [word for name, value in keywords.items() for word in words(name, value)]


def plain(value):
    """As it would be in JSON."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if dataclasses.is_dataclass(value):
        return plain({k: v for k, v in vars(value).items() if not k.startswith("_")})
    if isinstance(value, dict):
        return {key: plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [plain(own) for own in value]
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    return None if value != value else value


def assert_keys_equal(result, printed, but=("seconds",)):
    for key in printed.keys() - but:
        assert plain(getattr(result, key)) == printed[key], key


@pytest.fixture
def files(tmp_path, frame):
    (tmp_path / "cross.dsl").write_text(CROSS)
    frame.to_csv(tmp_path / "bars.csv")
    return tmp_path / "cross.dsl", tmp_path / "bars.csv"


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {**TERMS, "params": {"fast": 7, "stop": 0.0007}, "seed": 3, "warmup": 300},
        {"resample": "5m", "bars_per_year": 365, "memory": "64MB", "threads": 1},
        {"engine": "reference", "to": 600},
    ],
)
def test_run(host, files, tmp_path, keywords):
    strategy, bars = files
    printed = host("run", strategy, "--data", bars, "--equity", tmp_path / "e.pq", *flags(keywords))
    result = ws.run(strategy, bars, **keywords)
    assert printed["trades"]
    assert_keys_equal(result, printed)
    equity = pd.read_parquet(tmp_path / "e.pq")
    assert result.equity.tolist() == equity["equity"].tolist()
    assert result.equity.index.tolist() == equity["time"].tolist()


def top_of(table, parts):
    """The table as the key `top` has it."""

    def line(number, row):
        found = {"row": number, "score": row.get("score", row.get(table.by))}
        found["params"] = {name: row[name] for name in ("fast", "slow", "stop")}
        found["metrics"] = {name: row[name] for name in ws.Metrics.__annotations__}
        if parts:
            found |= {name: row[name] for name in ("mean", "deviation", "median", "worst")}
            found[parts] = [
                ({"data": part} if parts == "instruments" else {})
                | {"bars": [own.pop("from"), own.pop("to")], "metrics": own}
                for part, own in getattr(table, parts).loc[number].to_dict("index").items()
            ]
        return found

    return plain([line(number, row) for number, row in table.to_dict("index").items()])


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {**TERMS, "random": 300, "seed": 7, "by": "sortino", "min_trades": 20},
        {"random": 20, "latin": True, "params": {"slow": 60}, "verdict": False},
        {"by": "plateau(calmar)", "range": {"fast": (3, 9, 2), "stop": (0.001, 0.01)}, "points": 3},
        {"folds": 3, "by": "total_return - 2 * max_drawdown", "where": "trades >= 25"},
    ],
)
def test_sweep(host, files, keywords):
    strategy, bars = files
    printed = host("sweep", strategy, "--data", bars, "--top=15", *flags(keywords))
    table = ws.sweep(strategy, bars, top=15, **keywords)
    assert top_of(table, "folds" if "folds" in keywords else None) == printed["top"]
    assert len(table) > 5
    assert_keys_equal(table, printed, but=("top", "seconds", "repeats", "planned_rows", "note"))


@pytest.mark.parametrize("extension", ["csv", "json", "parquet"])
def test_several_instruments_and_the_file_of_every_row(host, files, others, tmp_path, extension):
    (strategy, first), second = files, tmp_path / "second.csv"
    others["b"].to_csv(second)
    theirs, ours = (tmp_path / f"{name}.{extension}" for name in ("theirs", "ours"))
    printed = host("sweep", strategy, "--data", first, "--data", second, "--out", theirs)
    table = ws.sweep(strategy, [first, second], top=10, out=ours)
    assert top_of(table, "instruments") == printed["top"]
    assert (plain(table.verdict), table["data"].iloc[0]) == (printed["verdict"], printed["data"])
    assert ours.read_bytes() == theirs.read_bytes()


def test_listed_rows(host, files, tmp_path):
    (strategy, bars), rows = files, tmp_path / "rows.csv"
    ws.sweep(strategy, bars, random=30, out=rows)
    printed = host("sweep", strategy, "--data", bars, "--rows", rows, "--set=stop=0.004")
    for listed in (rows, pd.read_csv(rows), pd.read_csv(rows).to_dict("records")):
        table = ws.sweep(strategy, bars, rows=listed, params={"stop": 0.004}, top=10)
        assert top_of(table, None) == printed["top"]


@pytest.mark.parametrize(
    "keywords",
    [{"folds": 3, **TERMS}, {"train": "12h", "test": 500, "gap": "1h", "anchored": True}],
)
def test_walkforward(host, files, tmp_path, keywords):
    (strategy, bars), trades = files, tmp_path / "trades.parquet"
    printed = host("walkforward", strategy, "--data", bars, "--trades", trades, *flags(keywords))
    result = ws.walkforward(strategy, bars, **keywords)
    assert_keys_equal(result, printed)
    assert plain(result.trades) == plain(pd.read_parquet(trades)) != []


def test_permute(host, files):
    (strategy, bars), keywords = files, {"shuffles": 9, "random": 12, "seed": 4, **TERMS}
    printed = host("permute", strategy, "--data", bars, *flags(keywords))
    assert_keys_equal(ws.permute(strategy, bars, **keywords), printed)


def test_validate(host, files, tmp_path):
    (strategy, bars), keywords = files, {"shuffles": 3, "random": 12, "folds": 2, **TERMS}
    printed = host("validate", strategy, "--data", bars, *flags(keywords))
    result = ws.validate(strategy, bars, **keywords)
    assert plain(result.verdict) == printed["verdict"]
    assert plain(result.sweep.verdict) == printed["sweep"]["verdict"]
    assert list(result.sweep.index) == [row["row"] for row in printed["sweep"]["top"]]
    assert_keys_equal(result.walkforward, printed["walkforward"])
    assert_keys_equal(result.permute, printed["permute"])
    result.report(tmp_path / "page.html")
    assert "The permutation test" in (tmp_path / "page.html").read_text()
    assert result.verdict.headline[:30] in repr(result)


def test_evolve(host, files):
    strategy, bars = files
    keywords = {"population": 12, "generations": 2, "rows_each": 8, "min_trades": 4, "seed": 5}
    printed = host("evolve", strategy, "--data", bars, *flags(keywords))
    result = ws.evolve(bars, starts=strategy, **keywords)
    assert_keys_equal(result, printed, but=("seconds", "generations"))
    assert plain(result.generations.reset_index()) == printed["generations"]


def test_indicator(host, files, tmp_path):
    expression, out = "alma(close, n, at, 6)", tmp_path / "values.parquet"
    keywords = {"range": {"n": (10, 30, 10)}, "params": {"at": 0.85}, "from_": 15, "to": 900}
    host("indicator", expression, "--data", files[1], "--out", out, *flags(keywords))
    expected = pd.read_parquet(out).set_index("time")
    found = ws.indicator(expression, files[1], **keywords)
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
    assert found.isna().sum().tolist() == [0, 4, 14]


def test_the_synthetic_bars_are_the_same(host):
    with pytest.warns(ws.InputWarning, match="using 100,000 synthetic bars"):
        assert ws.run("breakout").metrics == host("run", "breakout")["metrics"]
