"""Measures `host serve`: the time to answer for a heat map, and what a crowd of clients does to it.

python3 bench/serve.py target/release/host heat --engine gpu
python3 bench/serve.py target/release/host crowd
"""

import argparse
import collections
import contextlib
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CROSS = """param fast = 20 in [2, 101] step 1
param slow = 200 in [110, 1100] step 10
enter_long when crossover(sma(close, fast), sma(close, slow))
exit_long when crossunder(sma(close, fast), sma(close, slow))
set stop_loss = {stop}
plot sma(close, slow)
"""
BARS = 100_000


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.statuses: collections.Counter[int] = collections.Counter()

    def send(self, method: str, path: str, body: object = None) -> bytes:
        text = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        self.connection.request(method, f"/api/v1{path}", text, headers)
        answer = self.connection.getresponse()
        self.statuses[answer.status] += 1
        return answer.read()

    def call(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.send(method, path, body))


@contextlib.contextmanager
def serving(program: str, flags: list[str]) -> Iterator[tuple[int, int, Path]]:
    """The port, the process and the home of a fresh server, which must live to the end."""
    with tempfile.TemporaryDirectory() as home:
        command = [program, "serve", "--port", "0", *flags]
        variables = {**os.environ, "WARPSWEEP_HOME": home, "WARPSWEEP_TOKEN": ""}
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                yield (
                    int(server.stdout.readline().rsplit(":")[-1].split("/")[0]),
                    server.pid,
                    Path(home),
                )
                if server.poll() is not None:
                    sys.exit("the server has crashed")
            finally:
                server.kill()


def heat(port: int, data: dict[str, object]) -> None:
    """Each request has another source, as when a user types, and is timed until its last byte."""
    client, times = Client(port), []
    for edit in range(22):
        source = CROSS.replace("close", f"close * {1 + edit / 64}").format(stop=0.02)
        request = {"kind": "sweep", "source": source, "map": ["fast", "slow"], "data": data}
        request["settings"] = {"to": str(BARS)}
        start = time.perf_counter()
        text = client.send("POST", "/jobs?wait=30000&live=map", request)
        times.append(1000 * (time.perf_counter() - start))
        result = json.loads(text)["result"]
        assert (len(result["heat"]["scores"]), result["bars"]) == (10_000, BARS)
        time.sleep(0.2)
    first, *rest = times
    print(f"{result['engine_name']}, {len(rest)} requests:", end=" ")
    print(f"median {statistics.median(rest):.1f} ms, worst {max(rest):.1f} ms.")
    print(f"The first, which reads the bars, took {first:.0f} ms.")


def act(number: int, port: int, end: float) -> tuple[Client, str]:
    """One user's slides, zooms, sweeps, checks and saves. It gives the last text that was saved."""
    client, dice = Client(port), random.Random(number)
    saved: dict[str, Any] = {"revision": None}
    while time.monotonic() < end:
        source = CROSS.format(stop=dice.randrange(1, 1000) / 1e4)
        text = {"source": source, "revision": saved["revision"]}
        saved = client.call("PUT", f"/strategies/user{number}", text)
        client.call("POST", "/check", {"source": source})
        bars = dice.choice([20_000, BARS, BARS, 10 * BARS, BARS + dice.randrange(100)])
        request = {"kind": "run", "source": source, "data": {"bars": bars}}
        live = dice.choice(["", f"&live=run{number}", f"&live=run{number}"])
        run = client.call("POST", f"/jobs?wait=3000{live}", request)
        if run.get("result"):
            client.send("GET", f"/jobs/{run['id']}/chart?columns=1200")
            client.send("GET", f"/jobs/{run['id']}/trades?sort=pnl")
            client.send("GET", f"/jobs/{run['id']}/export")
        request |= {"kind": "sweep", "map": ["fast", "slow"], "rows": {"random": 300}}
        live = dice.choice(["", f"&live=map{number}"])
        sweep = client.call("POST", f"/jobs?wait=200{live}", request)
        if "id" in sweep and dice.random() < 0.3:
            client.send("DELETE", f"/jobs/{sweep['id']}")
        assert not any(job.get("state") == "failed" for job in (run, sweep)), (run, sweep)
        client.send("GET", "/history?limit=20")
    return client, saved["source"]


def crowd(port: int, process: int, home: Path, clients: int, seconds: int) -> None:
    end, memory = time.monotonic() + seconds, []
    with ThreadPoolExecutor(clients) as pool:
        users = [pool.submit(act, number, port, end) for number in range(clients)]
        for _ in range(12):
            time.sleep(seconds / 12)
            kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])
            memory.append(int(kilobytes) // 1000)
    statuses: collections.Counter[int] = collections.Counter()
    for number, user in enumerate(users):
        client, source = user.result()
        statuses += client.statuses
        assert (home / "strategies" / f"user{number}.dsl").read_text() == source
    print(f"answers by status: {dict(statuses)}\nresident MB over the run: {memory}")
    if any(status >= 500 for status in statuses):
        sys.exit("the server failed some requests")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("program")
    parser.add_argument("what", choices=["heat", "crowd"])
    parser.add_argument("--engine", default="auto")
    parser.add_argument(
        "--data", type=Path, help="bars for the heat map, in place of synthetic ones"
    )
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=60)
    args = parser.parse_args()
    flags = ["--engine", args.engine, *(["--data", str(args.data)] if args.data else [])]
    with serving(args.program, flags) as (port, process, home):
        if args.what == "heat":
            heat(port, {"name": args.data.name} if args.data else {})
        else:
            crowd(port, process, home, args.clients, args.seconds)


if __name__ == "__main__":
    main()
