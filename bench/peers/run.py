"""Measures W1 in vectorbt, raptorbt and Numba beside Warpsweep, and keeps bench/results.json.

Needs only Python 3.11 and cargo: the peers go into a virtual environment of their own.
"""

import argparse
import csv
import datetime
import json
import os
import statistics
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
W1 = ROOT / "bench" / "src" / "w1.dsl"
ROWS, BARS, SEED = 10_000, 100_000, 7

# Each peer runs the first rows of W1: enough for a repeat of a few seconds.
PEER_ROWS = {"numba": 4096, "raptorbt": 400, "vectorbt": 200}
# Final equities closer than this, relative to ours, had the same trades.
AGREEMENT = 1e-6

Json = dict[str, Any]


def output_of(*command: object, env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, env=env, check=False)
    if done.returncode != 0:
        sys.exit(f"error: `{' '.join(words)}` ended with status {done.returncode}")
    return done.stdout


def build_host() -> Path:
    messages = output_of(
        *("cargo", "build", "--release", "--bin", "host", "--message-format", "json"),
        *("--manifest-path", ROOT / "host" / "Cargo.toml"),
    )
    artifacts = (json.loads(line).get("executable") for line in messages.splitlines())
    return Path(next(path for path in artifacts if path))


def install_peers(folder: Path) -> Path:
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    output_of(python, "-m", "pip", "install", "--quiet", "-r", HERE / "requirements.txt")
    return python


def speed(rows: int, repeats: list[float]) -> Json:
    return {"rows": rows, "repeats": repeats, "rows_per_second": rows / statistics.median(repeats)}


def agreement(ours: list[float], theirs: list[float]) -> Json:
    """How a peer's total returns compare with ours on the same rows."""
    pairs = list(zip(ours[: len(theirs)], theirs, strict=True))
    gaps = [abs(other - own) / (1 + own) if own > -1 else abs(other - own) for own, other in pairs]
    return {
        "rows_that_agree": sum(gap <= AGREEMENT for gap in gaps),
        "median_gap": statistics.median(gaps),
        "largest_gap": max(gaps),
    }


def measure(args: argparse.Namespace) -> Json:
    host = args.host.resolve() if args.host else build_host()
    python = Path(sys.executable) if args.no_install else install_peers(args.venv)
    bars = [*(["--data", args.data] if args.data else []), "--to", BARS]
    one_thread = {f"{pool}_NUM_THREADS": "1" for pool in ("NUMBA", "OMP", "OPENBLAS", "RAYON")}
    # Without this raptorbt goes to the network when it is imported.
    env = os.environ | one_thread | {"RAPTORBT_NO_VERSION_CHECK": "1"}

    with tempfile.TemporaryDirectory() as scratch:
        job = Path(scratch)
        # The peers get the very prices that Warpsweep trades on, whatever the file's format.
        for column in ("open", "high", "low", "close"):
            path = job / f"{column}.csv"
            output_of(host, "indicator", column, *bars, "--engine", "cpu", "--out", path)
        sweep = json.loads(
            output_of(
                *(host, "sweep", W1, *bars, "--random", args.rows, "--seed", SEED, "--json"),
                *("--engine", "cpu", "--threads", 1, "--repeat", args.repeats),
                *("--out", job / "rows.csv"),
            )
        )
        with (job / "rows.csv").open(newline="") as file:
            returns = [float(row["total_return"]) for row in csv.DictReader(file)]

        version = output_of(host, "--version").split()[-1]
        engines = {"warpsweep": {"version": version, **speed(args.rows, sweep["repeats"])}}
        for peer in args.peer or PEER_ROWS:
            rows = min(PEER_ROWS[peer], args.rows)
            print(f"{peer}: {rows} rows", file=sys.stderr)
            command = (python, HERE / "measure.py", peer, job, rows, args.repeats)
            found = json.loads(output_of(*command, env=env))
            engines[peer] = {
                "version": found["version"],
                "numpy": found["numpy"],
                **speed(rows, found["repeats"]),
                **agreement(returns, found["returns"]),
            }

    return {
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "data": args.data.name if args.data else "built-in",
        "bars": sweep["bars"],
        "threads": 1,
        "machine": json.loads(output_of(host, "devices", "--json")),
        "python": sys.version.split()[0],
        "engines": engines,
    }


def show(engines: dict[str, Json]) -> None:
    ours = engines["warpsweep"]["rows_per_second"]
    print(f"{'':<20}{'rows/s':>10}{'ours is':>10}{'same return':>16}{'largest gap':>14}")
    for name, found in engines.items():
        line = f"{name + ' ' + found['version']:<20}{found['rows_per_second']:>10,.0f}"
        if name != "warpsweep":
            agreeing = f"{found['rows_that_agree']} of {found['rows']}"
            line += f"{ours / found['rows_per_second']:>9.1f}x{agreeing:>16}"
            line += f"{found['largest_gap']:>14.1e}"
        print(line)


def record(results: Path, section: str, name: str, entry: Json) -> None:
    """Replaces one entry of the results, and keeps the rest."""
    everything = json.loads(results.read_text()) if results.exists() else {}
    everything.setdefault(section, {})[name] = entry
    draft = results.with_suffix(".part")
    draft.write_text(json.dumps(everything, indent=1) + "\n")
    draft.replace(results)
    print(f"wrote {section}.{name} in {results}", file=sys.stderr)


def read_bench(path: Path) -> Json:
    try:
        report = json.loads(path.read_text())
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot read {path}: {error}")
    if not isinstance(report, dict) or "workloads" not in report:
        sys.exit(f"error: {path} is not the output of `host bench --json`")
    return report


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("expected 1 or more")
    return int(text)


def main() -> None:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--name", default="local", help="the entry's name in the results")
    common.add_argument("--results", type=Path, default=HERE.parent / "results.json")

    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    peers = commands.add_parser("peers", parents=[common], help="run W1 in each, on one core")
    peers.add_argument("--data", type=Path, help="bars, in place of the built-in ones")
    peers.add_argument("--rows", type=count, default=ROWS, help="fewer make a quick trial")
    peers.add_argument("--repeats", type=count, default=5)
    peers.add_argument("--peer", action="append", choices=PEER_ROWS, help="only this one")
    peers.add_argument("--host", type=Path, help="a built `host`, in place of a release build")
    peers.add_argument("--venv", type=Path, default=HERE / ".venv")
    peers.add_argument(
        "--no-install", action="store_true", help="use this Python's packages, and no network"
    )
    merge = commands.add_parser("merge", parents=[common], help="keep a `host bench --json`")
    merge.add_argument("report", type=Path)
    args = parser.parse_args()

    if args.command == "merge":
        record(args.results, "workloads", args.name, read_bench(args.report))
    else:
        entry = measure(args)
        show(entry["engines"])
        record(args.results, "peers", args.name, entry)


if __name__ == "__main__":
    main()
