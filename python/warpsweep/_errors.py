"""Exceptions and warnings, with the library's messages put in Python's terms."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator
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


_FLAGS = (
    "adjust|bars-per-year|columns|date-format|decimal|folds|from|interval|memory|min-trades|points|"
    "random|range|repair|resample|set|sheet|symbol|timezone|to|where"
)
_RENAMED = {"from": "from_", "set": "params"}
# Backticks hold the user's own text, or a command for the shell.
_FLAG = re.compile(
    rf"`[^`]*`|(?<![^\s(])--(?P<flag>{_FLAGS})(?![\w/-]|\.\w)"
    r"(?: (?P<value>\w+=[\w:]+|time,[a-z,]+|\d[\w-]*|N|[A-Z]\w+/\w+|dmy|mdy|ymd|point|comma)\b)?"
)
_PHRASES = {
    "`Market::with_input`": "inputs=",
    "choose one with `row`": "choose one, as in series[0]",
    "add --resume": "pass resume=True",
    "--out ": "out=",
    "correct the file, or": "correct them, or",
}


def _keyword(found: re.Match[str]) -> str:
    flag, value = found["flag"], found["value"]
    if flag is None:
        return found[0]
    keyword = _RENAMED.get(flag, flag.replace("-", "_"))
    if flag in ("adjust", "repair"):
        return f"{keyword}=True{found[0].removeprefix(f'--{flag}')}"
    if value is None or value == "N" or value.isdigit():
        return f"{keyword}={value or ''}"
    if flag in ("set", "range"):
        name, _, rest = value.partition("=")
        rest = f"({rest.replace(':', ', ')})" if flag == "range" else rest
        return f'{keyword}={{"{name}": {rest}}}'
    return f'{keyword}="{value}"'


def in_python_terms(message: str) -> str:
    for phrase, own in _PHRASES.items():
        message = message.replace(phrase, own)
    return _FLAG.sub(_keyword, message)


def from_native(name: str, message: str) -> Error:
    """The native module makes its exceptions here."""
    kind: type[Error] = globals()[name]
    return kind(message if kind is CompileError else in_python_terms(message))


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


def remark(messages: Iterable[str]) -> None:
    """Warns with the library's words."""
    for message in messages:
        warn(in_python_terms(message))
