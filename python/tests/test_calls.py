"""Results, refusals, resident bars, progress and Ctrl-C, in one process."""

import datetime as dt
import inspect
import multiprocessing
import os
import pickle
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import warpsweep as ws
from common import CROSS, CROSS_ROWS, assert_same, wait_until

SEARCH = {"population": 8, "generations": 2, "rows_each": 4, "min_trades": 2}
CALLS = {
    "run": ws.run,
    "sweep": ws.sweep,
    "walkforward": lambda *both: ws.walkforward(*both, random=9, folds=2),
    "permute": lambda *both: ws.permute(*both, random=9, shuffles=3),
    "evolve": lambda strategy, bars: ws.evolve(bars, starts=strategy, **SEARCH),
}


def test_a_sweep_is_a_frame_of_params_and_then_metrics(market):
    table = ws.sweep(CROSS, market)
    assert isinstance(table, pd.DataFrame) and len(table) == table.rows == CROSS_ROWS
    assert list(table) == ["fast", "slow", "stop", *ws.Metrics.__annotations__]
    assert set(table["stop"]) == {0.001, 0.002, 0.003} and table["sharpe"].is_monotonic_decreasing
    assert type(table.head()) is pd.DataFrame and table.verdict.trials == CROSS_ROWS
    assert table.index[0] == table.best.row == ws.sweep(CROSS, market, top=0).best.row
    assert ws.run(CROSS, market, params=table.best.params).metrics == table.best.metrics
    again = ws.sweep(CROSS, market, rows=table.head(5), top=None)
    assert again.to_numpy().tolist() == table.head(5).to_numpy().tolist()


def test_a_param_may_have_a_metrics_name(market, tmp_path):
    source = "param sharpe = 5 in [5, 7] step 1\nbuy when close > sma(close, sharpe)"
    source += "\nsell when 1"
    table = ws.sweep(source, market, out=tmp_path / "rows.csv")
    assert list(table).count("sharpe") == 2
    for rows in (table, tmp_path / "rows.csv"):
        assert sorted(ws.sweep(source, market, rows=rows).iloc[:, 0]) == [5, 6, 7]


def test_a_sweep_with_no_winner_warns_and_is_empty(market):
    with pytest.warns(ws.InputWarning, match="no row passes `trades > 9999`; loosen where="):
        table = ws.sweep(CROSS, market, where="trades > 9999")
    assert (len(table), table.best, table.verdict, table.ranked_rows) == (0, None, None, 0)
    assert "sharpe" in table and "129 rows" in repr(table)


def test_values_may_be_pythons_own(market):
    expected = ws.walkforward(
        CROSS, market, range={"fast": "4:12:4"}, from_=60, train=900, test=600
    )
    found = ws.walkforward(
        CROSS,
        market,
        range={"fast": range(4, 16, 4)},
        from_=pd.Timestamp("2024-01-01 02:00", tz="Europe/Paris"),
        to=np.datetime64("2025-01-01"),
        train=np.int64(900),
        test=dt.timedelta(hours=10),
        fee=np.float32(0.001),
        min_trades=0.0,
    )
    assert_same(found, expected)


@pytest.mark.parametrize("call", CALLS)
def test_results_show_report_and_pickle_with_text_as_text(frame, tmp_path, call):
    strategy, bars = tmp_path / "<img src=x>.dsl", tmp_path / "<script>.csv"
    strategy.write_text(CROSS)
    frame.to_csv(bars)
    result = CALLS[call](strategy, [bars, frame] if call == "sweep" else bars)
    html = result._repr_html_()
    assert "<img" not in html and "<script" not in html
    shown = "close" if call == "evolve" else "<img src=x>.dsl"
    assert shown in repr(result) and shown.replace("<", "&lt;").replace(">", "&gt;") in html
    result.report(tmp_path / "page.html")
    assert f"warpsweep.{call}(" in (tmp_path / "page.html").read_text()
    with pytest.raises(ws.InputError, match=r"ends in \.html"):
        result.report(tmp_path / "page.pdf")
    with pytest.raises(ws.InputError, match="would overwrite"):
        result.report(bars)
    assert_same(pickle.loads(pickle.dumps(result)), result)


def test_a_compile_error_has_its_caret(market):
    with pytest.raises(ws.CompileError) as caught:
        ws.run("param n = 5\nenter_long when smaa(close, n) > 1", market)
    assert re.search(r"2 \| enter_long when smaa.*\n +\| {17}\^{4}", str(caught.value))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"fee": "lots"}, 'fee="lots": expected a fraction such as 0.001'),
        ({"fee": 2}, "expected the fee to be a fraction"),
        ({"random": -1}, 'random="-1": expected a whole number'),
        ({"random": 2.5}, 'random="2.5"'),
        ({"random": 10**30}, "random="),
        ({"latin": True}, "latin=True needs random=N"),
        ({"verdict": "no"}, 'verdict="no": expected True or False'),
        ({"by": "sharp"}, "did you mean `sharpe`?"),
        ({"by": "plateau", "random": 5}, "with points= or range= to size it"),
        ({"params": {"fats": 5}}, "there is no param `fats`: did you mean `fast`?"),
        ({"params": {"fast": None}}, 'params["fast"]="None": expected a number'),
        ({"params": {"fast": np.nan}}, "`fast` is NaN"),
        ({"range": {"fast": [10, 20, 30]}}, "range['fast']: expected a tuple"),
        ({"range": {"fast": (9, 1)}}, "runs backwards"),
        ({"range": {"stop": (0, 1, 1e-9)}}, "sample it with random=N"),
        ({"rows": {"fast": [5, "x"]}}, "rows: expected a finite number for `fast` at position 1"),
        ({"rows": {"fats": [5]}}, "did you mean `fast`?"),
        ({"rows": {"fast": [5]}, "random": 5}, "rows= or random=, found both"),
        ({"rows": "missing.csv"}, "rows: expected a table"),
        ({"from_": 5_000}, "change from_= or to="),
        ({"random": 10**9, "top": None}, "write every row with out="),
        ({"out": "rows.xlsx"}, "expected a name that ends in .csv, .json or .parquet"),
        ({"out": "no/folder/rows.csv"}, "cannot write no/folder/rows.csv"),
        ({"folds": 1}, "expected 2 to 100 folds"),
        ({"shards": 3}, "needs client="),
        ({"memory": "1kB"}, "raise memory="),
        ({"memory": "much"}, 'memory="much": expected a size such as 64MB'),
        ({"engine": "tpu"}, 'engine="tpu"'),
        ({"adjust": True}, "adjust= says how to read bars"),
    ],
)
def test_a_refusal_names_its_keyword(keywords, message):
    with pytest.raises(ws.InputError, match=re.escape(message)) as caught:
        ws.sweep(CROSS, 500, **keywords)
    assert "--" not in str(caught.value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: ws.sweep(CROSS, m, min_trade=3), "did you mean 'min_trades'?"),
        (lambda m: ws.run(CROSS, [m, m]), "only sweep() takes several instruments"),
        (lambda m: ws.run(CROSS, np.ones(9)), "found ndarray"),
        (lambda m: ws.run(m, CROSS), "strategy: expected source text"),
        (lambda m: ws.run("sma_cros", m), "did you mean `sma_cross`?"),
        (lambda m: ws.run("my strategy.dsl", m), "cannot read my strategy.dsl"),
        (lambda m: ws.run(CROSS, m, params={"fast": 90}), "other values with params="),
        (lambda m: ws.run(CROSS, m, resample="1h"), "a Market is read already"),
        (lambda m: ws.run(CROSS, m, engine="reference"), "engine= cannot go with a Market"),
        (lambda m: ws.run(CROSS, 99, engine=m.engine, threads=1), "threads= cannot go with"),
        (lambda m: ws.walkforward(CROSS, m, train=100), "both train= and test="),
        (lambda m: ws.permute(CROSS, m, min_trades=9999), "lower min_trades="),
        (lambda m: ws.indicator("sma(close, n)", m), 'range={"n": (LO, HI, STEP)} or params={"n"'),
        (lambda m: ws.evolve(m, resume=True), "resume=True needs out="),
        (lambda m: ws.evolve(m, model="x"), "model= needs claude=True"),
        (lambda m: ws.sweep(CROSS, m, progress="yes"), "progress: expected True"),
    ],
)
def test_other_mistakes_say_what_to_do(market, call, message):
    with pytest.raises((ws.InputError, TypeError), match=re.escape(message)):
        call(market)


def test_no_input_is_written_over(frame, tmp_path):
    frame.to_csv(bars := tmp_path / "bars.csv")
    with pytest.raises(ws.InputError, match="is also in use here"):
        ws.sweep(CROSS, [frame, bars], out=tmp_path / "." / "bars.csv")


def test_no_output_lands_inside_a_folder_of_bars_or_on_a_loaded_file(frame, tmp_path, monkeypatch):
    frame.to_csv(bars := tmp_path / "bars.csv")
    with pytest.raises(ws.InputError, match="is in the folder"):
        ws.sweep(CROSS, tmp_path, out=bars)
    with pytest.raises(ws.InputError, match="is in the folder"):
        ws.run(CROSS, tmp_path).report(tmp_path / "page.html")
    monkeypatch.chdir(tmp_path)
    loaded = ws.load("bars.csv")
    monkeypatch.chdir("..")
    with pytest.raises(ws.InputError, match="would overwrite"):
        ws.sweep(CROSS, loaded, out=bars)


def test_a_result_shows_its_costs(market):
    assert "slippage of 5 bp a side (the defaults)" in repr(ws.sweep(CROSS, market))
    found = ws.run(CROSS, market, costs="stocks")
    assert found.metrics == ws.run(CROSS, market, fee="1bp", slippage="2bp").metrics
    assert found.costs["defaults"] == [] and "a fee of 1 bp" in found._repr_html_()


def test_help_lists_every_keyword():
    assert {"top", "random", "fee", "symbol", "memory"} < set(
        inspect.signature(ws.sweep).parameters
    )


def test_resident_bars_are_uploaded_once_and_serve_threads(frame):
    market = ws.load(frame, engine=ws.Engine("cpu"))
    uploaded = market.engine.usage()["uploaded_bytes"]
    with ThreadPoolExecutor(3) as pool:
        tables = list(pool.map(lambda _: ws.sweep(CROSS, market), range(3)))
    assert market.engine.usage()["uploaded_bytes"] == uploaded > 0
    for table in tables:
        assert_same(table, ws.sweep(CROSS, frame))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_use_its_parents_market(market):
    expected = ws.run(CROSS, market).metrics

    def child():
        copies = [market, pickle.loads(pickle.dumps(market)), len(market)]
        os._exit(any(ws.run(CROSS, bars).metrics != expected for bars in copies))

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    wait_until(lambda: process.exitcode is not None)
    assert process.exitcode == 0


ENDLESS = {
    "sweep": lambda m, out: ws.sweep(CROSS, m, random=10**9, out=out / "rows.parquet"),
    "walkforward": lambda m, _: ws.walkforward(CROSS, m, random=10**9),
    "permute": lambda m, _: ws.permute(CROSS, m, shuffles=10**6),
    "evolve": lambda m, _: ws.evolve(m, generations=10**5),
}


@pytest.mark.parametrize("call", ENDLESS)
def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_work(tmp_path, call):
    market = ws.load(3_000, engine=ws.Engine("cpu"))

    def interrupt():
        # That is more than one sweep of the grid, so the endless part has begun.
        wait_until(lambda: market.engine.usage()["downloaded_bytes"] > 300 * CROSS_ROWS)
        os.kill(os.getpid(), signal.SIGINT)

    # Now only a call that releases the GIL lets the other thread run.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1_000)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=interrupt).start()
            ENDLESS[call](market, tmp_path)
    finally:
        sys.setswitchinterval(interval)
    assert not list(tmp_path.iterdir())
    assert ws.sweep(CROSS, market).rows == CROSS_ROWS


def test_progress_rises_and_may_cancel(market):
    shares = []

    def watch(share):
        shares.append(share)
        if share > 0:
            raise StopIteration

    with pytest.raises(StopIteration):
        ws.sweep(CROSS, market, random=10**9, progress=watch)
    assert shares == sorted(shares) and 0 < shares[-1] < 0.1
    shares.clear()
    ws.permute(CROSS, market, shuffles=3, progress=shares.append)
    assert shares == sorted(shares) and 0.25 in shares and shares[-1] == 1


@pytest.mark.parametrize("progress", [True, False, None])
def test_off_a_terminal_only_a_bar_that_is_asked_for_is_drawn(market, capsys, progress):
    ws.sweep(CROSS, market, progress=progress)
    assert ("sweeping" in capsys.readouterr().err) == bool(progress)
