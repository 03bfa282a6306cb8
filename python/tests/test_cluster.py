"""A cluster of worker processes gives the one-process result, bit for bit."""

import os
import signal
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import warpsweep as ws
from common import CROSS, CROSS_ROWS, assert_same, wait_until
from distributed import Client
from warpsweep import _worker

LISTED = {"fast": np.arange(2, 19).repeat(3), "stop": np.linspace(0.001, 0.004, 51)}


def parcels(client):
    """For each worker, the identity of each parcel that it holds, and of its uploads."""

    def held(dask_worker):
        own = {k: p for k, p in dask_worker.plugins.items() if isinstance(p, _worker.Parcel)}
        return {name: (id(p), [id(m) for m in p.markets.values()]) for name, p in own.items()}

    return client.run(held)


def tasks(client):
    return client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))


@pytest.fixture(autouse=True)
def whole_cluster(client):
    client.wait_for_workers(2)


def test_the_workers_are_other_processes_on_loopback(client):
    pids = client.run(os.getpid)
    assert len({os.getpid(), *pids.values()}) == 3
    assert all(address.startswith("tcp://127.0.0.1:") for address in pids)
    assert not client.run_on_scheduler(
        lambda dask_scheduler: dask_scheduler.http_application.applications
    )


@pytest.mark.parametrize("shards", [None, 1, 23])
@pytest.mark.parametrize(
    "keywords",
    [
        {"top": None},
        {"random": 600, "seed": 7, "top": 5, "by": "trades", "where": "sharpe < -20"},
        {"random": 50, "latin": True, "params": {"slow": 70}, "fee": "1bp", "from_": 200},
        {"by": "plateau", "top": 7, "min_trades": 25},
        {"folds": 3, "top": 4, "by": "max_drawdown"},
        {"rows": LISTED},
        {"random": 3, "engine": "reference", "to": 400},
    ],
)
def test_sweep(client, frame, keywords, shards):
    found = ws.sweep(CROSS, frame, client=client, shards=shards, **keywords)
    assert_same(found, ws.sweep(CROSS, frame, **keywords))
    assert len(found) > 2


@pytest.mark.parametrize(("shards", "step"), [(2, "sums"), (9, "shard")])
@pytest.mark.parametrize("by", ["sharpe", "plateau"])
def test_instruments(client, others, monkeypatch, shards, step, by):
    keys, send = [], client.map
    monkeypatch.setattr(client, "map", lambda *a, **k: keys.extend(k["key"]) or send(*a, **k))
    found = ws.sweep(CROSS, others, by=by, client=client, shards=shards)
    assert_same(found, ws.sweep(CROSS, others, by=by))
    assert {key.split("-")[1] for key in keys} == {step}


@pytest.mark.parametrize("shards", [1, 14])
def test_walkforward_and_permute(client, market, shards):
    for call, keywords in [
        (ws.walkforward, {"folds": 3, "by": "plateau", "from_": 100}),
        (ws.walkforward, {"train": "10h", "test": "8h", "gap": 30, "random": 40, "anchored": True}),
        (ws.permute, {"shuffles": 19, "random": 30, "seed": 2, "to": 2_500}),
    ]:
        found = call(CROSS, market, client=client, shards=shards, **keywords)
        assert_same(found, call(CROSS, market, **keywords))


def test_workers_keep_the_bars_clock_and_take_no_bar_for_a_year(client, frame):
    source = 'param h = 9 in [0, 23] step 1\nbuy when hour == h\nsell when is_last("4h")'
    results = []
    for clock in {}, {"timezone": "Asia/Kolkata", "session": "18:00-18:00"}:
        keywords = {"train": 2024, "test": 300, **clock}
        results.append(ws.walkforward(source, frame, client=client, **keywords))
        assert_same(results[-1], ws.walkforward(source, frame, **keywords))
    assert not results[0].trades.equals(results[1].trades)


def test_validate(client, market):
    keywords = {"folds": 2, "shuffles": 3, "random": 30, "fee": 0, "slippage": 0}
    found = ws.validate(CROSS, market, client=client, shards=4, **keywords)
    own = ws.validate(CROSS, market, **keywords)
    for test in ("sweep", "walkforward", "permute"):
        assert_same(getattr(found, test), getattr(own, test))
    assert found.verdict == own.verdict and own.sweep.verdict.p_value is not None


def test_workers_write_every_row(client, others, tmp_path):
    one, many = tmp_path / "one.parquet", tmp_path / "many.parquet"
    found = ws.sweep(CROSS, others, top=3, out=many, client=client, shards=11)
    assert_same(found, ws.sweep(CROSS, others, top=3, out=one))
    assert_same(pd.read_parquet(many), pd.read_parquet(one))
    assert (len(pd.read_parquet(many)), len(list(many.iterdir()))) == (3 * CROSS_ROWS, 11)
    for out, why in [
        (many, "exists already"),
        ("a.csv", "Parquet"),
        (one / "a.pq", "cannot write"),
    ]:
        with pytest.raises(ws.InputError, match=why):
            ws.sweep(CROSS, others, out=out, client=client)
    assert sorted(tmp_path.iterdir()) == [many, one]


def sabotage(fault, record):
    """Makes this worker's second shard end badly, once its work is done and its file written."""
    shard, calls = _worker.shard, []

    def failing(study, tick, rows, draft):
        calls.append(shard(study, tick, rows, draft))
        if len(calls) == 2:
            _worker.shard = shard
            (record / str(os.getpid())).touch()
            (draft / ".warpsweep-unfinished.part").touch()
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError("a passing fault")
        return calls[-1] if len(calls) < 2 else shard(study, tick, rows, draft)

    _worker.shard = failing


@pytest.mark.parametrize(("fault", "victims"), [("raise", 1), ("kill", 1), ("kill", 2)])
def test_faults_in_mid_sweep_change_nothing(client, market, tmp_path, fault, victims):
    (record := tmp_path / "record").mkdir()
    pids = dict(list(client.run(os.getpid).items())[:victims])
    client.run(sabotage, fault, record, workers=list(pids))
    keywords = {"random": 2_000, "seed": 3, "top": 50}
    found = ws.sweep(CROSS, market, out=tmp_path / "a.pq", client=client, shards=20, **keywords)
    assert {int(path.name) for path in record.iterdir()} == set(pids.values())
    assert bool(set(pids.values()) & set(client.run(os.getpid).values())) == (fault == "raise")
    assert_same(found, ws.sweep(CROSS, market, out=tmp_path / "b.pq", **keywords))
    assert_same(pd.read_parquet(tmp_path / "a.pq"), pd.read_parquet(tmp_path / "b.pq"))
    assert len(list((tmp_path / "a.pq").iterdir())) == 20


def test_bars_reach_a_worker_once_and_leave_with_their_client(client, frame):
    with Client(client.scheduler.address, set_as_default=False) as own:

        def held():
            each = parcels(client).items()
            return {at: {k: v for k, v in found.items() if own.id in k} for at, found in each}

        market = ws.load(frame[:2_000])
        wait_until(
            lambda: (
                ws.sweep(CROSS, market, client=own).rows
                and all(uploads for found in held().values() for _, uploads in found.values())
            )
        )
        before = held()
        ws.walkforward(CROSS, market, client=own)
        ws.permute(CROSS, frame[:2_000], shuffles=4, client=own)
        assert held() == before and [len(found) for found in before.values()] == [1, 1]
        # Bars that no Market holds stay only until the next call.
        for count in (500, 600, 700):
            ws.sweep(CROSS, frame[:count], client=own)
        assert [len(found) for found in held().values()] == [2, 2]
    wait_until(lambda: not any(held().values()))


def test_a_billion_rows_are_a_bounded_number_of_small_tasks(client, market):
    seen = []

    def stop(share):
        seen.append((share, len(tasks(client)), tracemalloc.get_traced_memory()[1]))
        raise StopIteration

    ranges = {"fast": (1, 1_000, 1), "slow": (1_001, 2_000, 1), "stop": (0.001, 1, 0.001)}
    tracemalloc.start()
    try:
        # A notebook, too, keeps the traceback and all that its frames hold.
        with pytest.raises(StopIteration) as kept:
            ws.sweep(CROSS, market, range=ranges, to=50, client=client, shards=10**9, progress=stop)
    finally:
        tracemalloc.stop()
    [(share, count, peak)] = seen
    assert share == pytest.approx(1 / 4_096, rel=1e-4) and count <= 4_096 and peak < 200e6
    wait_until(lambda: not tasks(client))
    del kept


def test_ctrl_c_stops_the_workers_too(client, market, tmp_path):
    def running():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

    def interrupt():
        wait_until(lambda: len(list(tmp_path.glob(".*/.*"))) == 2)
        os.kill(os.getpid(), signal.SIGINT)

    # Each of these shards would take hours.
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        ws.sweep(CROSS, market, random=10**9, out=tmp_path / "a.pq", client=client, shards=4)
    wait_until(lambda: not running() and not tasks(client) and not list(tmp_path.iterdir()))
    assert_same(ws.sweep(CROSS, market, client=client), ws.sweep(CROSS, market))


def test_a_stop_before_any_result_leaves_no_task(client, market, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("warpsweep._cluster.as_completed", interrupted)
    with pytest.raises(KeyboardInterrupt) as kept:
        ws.sweep(CROSS, market, random=10**9, client=client, shards=2_000)
    # This goes after the graph, so the scheduler has seen that by its end.
    assert client.submit(int, priority=1).result() == 0
    wait_until(lambda: not tasks(client))
    del kept


def test_refusals_keep_their_kind(client, market, monkeypatch):
    with pytest.raises(ws.InputError, match="raise memory="):
        ws.sweep(CROSS, market, client=client, memory="1kB")
    with pytest.raises(ws.InputError, match="make it a column"):
        ws.sweep(CROSS, market.with_input("x", np.ones(len(market))), client=client)
    with pytest.raises(TypeError, match="expected a blocking"):
        ws.sweep(CROSS, market, client=client.cluster)
    monkeypatch.setattr(ws._native, "VERSION", "0.0.0")
    with pytest.raises(ws.InputError, match="install one release"):
        ws.sweep(CROSS, market, client=client)
