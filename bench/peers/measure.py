"""Times one peer, inside its virtual environment: measure.py PEER FOLDER ROWS TRIALS."""

import importlib
import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from job import Job


def main() -> None:
    peer, folder, rows, count = sys.argv[1:]
    job = Job.read(Path(folder), int(rows))
    try:
        sweep = importlib.import_module(f"w1_{peer}").sweep
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error.name} is not installed; choose with --peer, or drop --no-install")
    # The first call compiles, so it is not timed. Its columns are return, Sharpe and drawdown.
    returns = sweep(job)[:, 0].tolist()
    repeats = []
    for _ in range(int(count)):
        start = time.perf_counter()
        sweep(job)
        repeats.append(time.perf_counter() - start)
    versions = {"version": version(peer), "numpy": version("numpy")}
    json.dump({**versions, "repeats": repeats, "returns": returns}, sys.stdout)


if __name__ == "__main__":
    main()
