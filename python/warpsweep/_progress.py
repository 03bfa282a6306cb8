"""How far long work has come: a bar, or calls of the user's function."""

import sys
import time
from typing import TYPE_CHECKING, NoReturn, Self

from ._keywords import Watcher

if TYPE_CHECKING:
    from tqdm import tqdm

# Work that ends sooner shows no bar unless one is asked for.
_QUIET_SECONDS = 0.5
_FORMAT = "{desc} {bar} {percentage:3.0f}%  {remaining} left"


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Meter:
    """Counts backtests toward a total."""

    def __init__(self, label: str, watcher: Watcher | None) -> None:
        if not (watcher is None or isinstance(watcher, bool) or callable(watcher)):
            raise TypeError(f"progress: expected True, False or a function, found {watcher!r}")
        self._label, self._total, self._share = label, 0.0, 0.0
        # The backtests that a cluster has done.
        self._elsewhere = 0.0
        self._watcher = _is_watched() if watcher is None else watcher
        self._quiet_until = time.monotonic() + (_QUIET_SECONDS if watcher is None else 0)
        self._bar: tqdm[NoReturn] | None = None

    def plan(self, backtests: float, left: float) -> None:
        """This process has done so many, and so many are left."""
        self._total = self._elsewhere + backtests + left
        self.tick(backtests)

    def tick(self, backtests: float) -> None:
        """Shows that this process has done so many."""
        if not self._total:
            return
        share = self._share = max(self._share, min(1, (self._elsewhere + backtests) / self._total))
        if callable(self._watcher):
            self._watcher(share)
        elif self._watcher and time.monotonic() >= self._quiet_until:
            if self._bar is None:
                from tqdm import tqdm

                self._bar = tqdm(desc=self._label, total=1.0, bar_format=_FORMAT, leave=False)
            self._bar.update(min(share, 0.9999) - self._bar.n)

    def add(self, backtests: float) -> None:
        """Ends a cluster's task of so many."""
        self._elsewhere += backtests
        self.tick(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if fault is None and callable(self._watcher):
            self._watcher(1.0)
