"""The manual's examples run as they are written."""

import re
from pathlib import Path

import pytest
import warpsweep as ws
from common import open_gpu

ROOT = Path(__file__).parents[2]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


STUDY, DEVICE_ARRAYS, CLUSTER = examples("docs/python.md")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ws.load(8_000, engine="cpu").to_pandas().to_csv("bars.csv")


def test_the_study_and_its_sweep_on_a_cluster(client, capsys):
    client.write_scheduler_file("scheduler.json")
    exec(STUDY + CLUSTER, names := {})
    assert names["table"].verdict.headline in capsys.readouterr().out
    assert Path("run.html").is_file() and Path("rows.parquet").is_dir()


def test_the_readme(capsys):
    Path("cross.dsl").write_text((ROOT / "dsl/samples/sma_cross.dsl").read_text())
    [example] = examples("README.md")
    exec(example, {})
    assert "deflated Sharpe" in capsys.readouterr().out


def test_device_arrays_on_a_gpu(capsys):
    open_gpu()
    pytest.importorskip("torch")
    exec(DEVICE_ARRAYS, {"ws": ws})
    assert "band" in capsys.readouterr().out
