"""The genetic search over whole strategies."""

import os
from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from . import _native
from ._errors import InputError, remark
from ._figures import Verdict
from ._keywords import FilePath, RunOptions, Watcher, call_text, takes, words_of
from ._market import Bars, read_one, resident
from ._progress import Meter
from ._results import Evolution, Reporter
from ._strategy import check_output, is_file, prepare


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
    folder = None if out is None else check_output("out", out, [])
    inputs = [os.fspath(path) for path in [bars, *starts] if is_file(path)]

    with Meter("evolving", search.rows, progress) as meter:
        done = search.run(market._handle, folder, resume, inputs, meter.tick)
    remark(done["remarks"])
    found = done["result"]
    found["generations"] = pd.DataFrame(found["generations"]).set_index("generation")
    found["verdict"] = Verdict(**found["verdict"])
    reporter = Reporter(done["page"], call_text("evolve", keywords))
    return Evolution(_name="evolved", _reporter=reporter, **found)
