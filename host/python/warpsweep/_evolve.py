"""The genetic search over whole strategies."""

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from . import _native
from ._errors import InputError, remark, warn
from ._keywords import FilePath, RunOptions, Watcher, call_text, takes, words_of
from ._market import Bars, read_one, resident
from ._progress import Meter
from ._results import Evolution, Reporter, in_words
from ._strategy import check_output, prepare

_CHECKPOINT, _WINNER, _RESULT = "checkpoint.json", "best.dsl", "result.json"


class ClaudeOptions(RunOptions, total=False):
    claude: bool
    claude_every: int | None
    claude_calls: int | None
    model: str | None
    base_url: str | None
    timeout: int | None


@takes(ClaudeOptions)
def evolve(
    bars: Bars | None = None,
    *,
    starts: FilePath | Sequence[FilePath] = (),
    population: int | None = None,
    generations: int | None = None,
    rows_each: int | None = None,
    periods: int | None = None,
    min_trades: int | None = None,
    seed: int | None = None,
    breeding: bool = True,
    out: FilePath | None = None,
    resume: bool = False,
    progress: Watcher | None = None,
    **options: Unpack[ClaudeOptions],
) -> Evolution:
    """Breeds strategies on the first 80% of the bars, and tests the winner on the rest.

    `starts` are your own strategies for the first generation. `out` is a folder for a checkpoint
    after each generation, from which `resume=True` goes on, and for the winner and the result.
    """
    keywords = {
        "population": population,
        "generations": generations,
        "rows_each": rows_each,
        "periods": periods,
        "min_trades": min_trades,
        "seed": seed,
        "breeding": breeding,
        **options,
    }
    words = words_of(keywords)
    for name in words.keys() & {"claude_every", "claude_calls", "model", "base_url", "timeout"}:
        if not options.get("claude"):
            raise InputError(f"{name}= needs claude=True")
    if resume and out is None:
        raise InputError("resume=True needs out=, the folder of the search")
    starts = [starts] if isinstance(starts, str | os.PathLike) else list(starts)
    search = _native.Search([prepare(start, {})[1] for start in starts], words)
    given = read_one(bars, options)
    [market] = resident([given], options, search.work(given.window(options).stop))
    folder = None if out is None else _open(out, resume, [bars, *starts])

    checkpoint, start = folder and folder / _CHECKPOINT, time.perf_counter()
    with Meter("evolving", search.rows, progress) as meter:
        is_begun = checkpoint is not None and checkpoint.exists()
        found = search.run(market._handle, checkpoint, is_begun, meter.tick)
    page, finding = found.pop("page"), found.pop("finding")
    remark(found.pop("remarks"))
    engine = {"engine": market.engine.kind, "device": market.engine.name}
    found = {**engine, "seconds": time.perf_counter() - start, **found}
    if folder:
        _keep(folder, found)
    found["generations"] = pd.DataFrame(found["generations"]).set_index("generation")
    reporter = Reporter(page, call_text("evolve", keywords))
    return Evolution(_name="evolved", _reporter=reporter, **in_words(finding), **found)


def _open(out: FilePath, resume: bool, inputs: list[object]) -> Path:
    """Makes the folder. What another search left there is never replaced."""
    folder = check_output("out", out, [])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as why:
        raise InputError(f"out: expected a folder that can be written: {why}") from None
    is_begun = (folder / _CHECKPOINT).exists()
    for name in (_CHECKPOINT, _WINNER, _RESULT):
        if check_output("out", folder / name, inputs).exists() and not (resume and is_begun):
            advice = "pass resume=True to go on with it, or " if is_begun else ""
            raise InputError(f"{folder / name} is from an earlier search; {advice}choose another")
    if (folder / _RESULT).exists():
        warn("this search has had its holdout; each further look weakens that test")
    return folder


def _keep(folder: Path, found: dict[str, Any]) -> None:
    _native.write_whole(folder / _WINNER, found["best"]["source"])
    _native.write_whole(folder / _RESULT, json.dumps(found) + "\n")
