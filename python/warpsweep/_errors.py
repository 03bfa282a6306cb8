"""Exceptions and warnings."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Error(Exception):
    """The base of this package's exceptions. Alone, it is a failure of the disk or the system."""


class InputError(Error, ValueError):
    """A keyword, a strategy or the bars are at fault."""


class CompileError(InputError):
    """A strategy or an expression has errors. The message shows each with its line and a caret."""


class GpuError(Error, RuntimeError):
    """No GPU can be used, or the one in use failed."""


class OutOfMemoryError(Error, MemoryError):
    """A result or the work does not fit. The engine works on."""


class InputWarning(UserWarning):
    """Something was done to the input, or it may make a backtest wrong."""


@contextmanager
def about(place: str) -> Iterator[None]:
    """Puts a place in front of an input's error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def warn(message: str) -> None:
    """Warns at the user's own line, however deep in the package this is."""
    frame, level, package = sys._getframe(), 1, Path(__file__).parent
    while frame.f_back and Path(frame.f_code.co_filename).parent == package:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)
