import json
import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("common")

import common  # noqa: E402
import warpsweep as ws  # noqa: E402

common.stay_on_loopback()


@pytest.fixture(scope="session")
def market():
    return ws.load(3_000, engine="cpu")


@pytest.fixture
def frame(market):
    return market.to_pandas()


@pytest.fixture(scope="session")
def others(market):
    """Three instruments, of different lengths."""
    longer = ws.load(9_000, engine="cpu").to_pandas()
    return {"a": market, "b": longer[3_000:5_500], "c": longer[6_000:]}


@pytest.fixture(scope="session")
def host():
    """Runs the command line, and gives its JSON."""
    program = os.environ.get("WARPSWEEP_BIN", Path(__file__).parents[2] / "target/debug/host")

    def run(*words):
        done = subprocess.run([program, *map(str, words), "--json"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture(scope="session")
def client():
    """Two worker processes that listen on loopback alone, and are restarted if they die."""
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        preload=["common"],
        memory_limit=None,
    )
    with cluster, Client(cluster) as client:
        yield client
