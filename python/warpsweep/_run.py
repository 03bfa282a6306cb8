"""One backtest."""

from collections.abc import Mapping
from typing import Unpack

from ._errors import warn
from ._keywords import FilePath, RunOptions, call_text, takes, words_of
from ._market import Bars, read_one, resident
from ._results import Reporter, Run, account
from ._strategy import prepare


@takes(RunOptions)
def run(
    strategy: FilePath,
    bars: Bars | None = None,
    *,
    params: Mapping[str, float] | None = None,
    seed: int | None = None,
    **options: Unpack[RunOptions],
) -> Run:
    """Backtests a strategy with its params' defaults, and any that `params` gives.

    `strategy` is source text, a path or a sample's name. `bars` is a Market, or whatever `load`
    takes. `seed` is the bootstrap's.
    """
    keywords = {"params": params, "seed": seed, **options}
    source, compiled = prepare(strategy, keywords)
    given = read_one(bars, options)
    window = given.window(options)
    [market] = resident([given], options, compiled.work(window.stop))
    found = compiled.run(market._handle, words_of(keywords))
    if found.pop("size_clipped"):
        warn("an order's `size` was outside 0..1, and was clipped")
    if found["warmup"] >= window.stop - 1:
        warn(f"the warm-up of {found['warmup']:,} bars leaves no bar to trade on")
    return Run(
        engine=market.engine.kind,
        engine_name=market.engine.name,
        _name=source.name,
        _points=found.pop("points"),
        _reporter=Reporter(found.pop("page"), call_text("run", keywords)),
        **account(found.pop("account")),
        **found.pop("robustness"),
        **found,
    )
