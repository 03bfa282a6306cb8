"""Series in an engine's memory, and their passage to and from other libraries by DLPack."""

import math
import operator
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._engine import Engine, chosen, shared
from ._errors import InputError, about
from ._keywords import Kind

# DLPack's numbers for kinds of device, and for CUDA's legacy default stream.
_CPU, _CUDA = 1, 2
_DEFAULT_STREAM = 1


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


Values: TypeAlias = ArrayLike | SupportsDLPack


class DeviceSeries:
    """Series of float32 in an engine's memory, of the shape (bars,) or (rows, bars).

    `torch.from_dlpack`, `cupy.from_dlpack` and, on the CPU, `numpy.from_dlpack` share that memory.
    They see a value on every bar, but those before a row's `first_valid` mean nothing.
    """

    def __init__(self, handle: _native.Series, engine: Engine, flat: bool) -> None:
        self._handle, self._engine, self._flat = handle, engine, flat

    @property
    def engine(self) -> Engine:
        """The engine on whose device it is."""
        return self._engine

    @property
    def first_valid(self) -> list[int]:
        """For each row, the place of its first value that is fully formed."""
        return self._handle.first_valid

    @property
    def shape(self) -> tuple[int, ...]:
        return (self._handle.bars,) if self._flat else (len(self.first_valid), self._handle.bars)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, row: int) -> "DeviceSeries":
        """One row, with no copy."""
        if self._flat:
            raise TypeError("it is one series, with no rows; to_numpy() gives its values")
        place = range(len(self))[operator.index(row)]
        return DeviceSeries(self._handle.row(place), self._engine, flat=True)

    def to_numpy(self) -> NDArray[np.float32]:
        """A copy on the host, with NaN before each row's first valid bar."""
        return self._handle.download().reshape(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("only numpy.from_dlpack can share this memory")
        return np.asarray(self.to_numpy(), dtype)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return self._handle.lend(self._flat, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _device_of(self._engine)

    def __repr__(self) -> str:
        return f"<warpsweep.DeviceSeries {self.shape} on {self._engine.name}>"


def _device_of(engine: Engine) -> tuple[int, int]:
    return (_CPU, 0) if engine.device is None else (_CUDA, engine.device)


def _place(kind: int, number: int) -> str:
    return {_CPU: "the CPU", _CUDA: f"GPU {number}"}.get(kind, f"a device of DLPack type {kind}")


def upload(values: ArrayLike, *, engine: Kind | Engine = "auto") -> DeviceSeries:
    """Copies an array of the shape (bars,) or (rows, bars) to an engine, as float32.

    A row is valid from its first value that is not NaN, and must be finite from there on.
    """
    if isinstance(values, pd.DataFrame):
        raise InputError("expected a row for each series, found a frame; pass frame.to_numpy().T")
    try:
        if np.asarray(values).dtype.kind in "cmM":
            raise TypeError(f"found {np.asarray(values).dtype}")
        with np.errstate(over="ignore"):
            array = np.asarray(values, np.float32, order="C")
    except (TypeError, ValueError) as why:
        raise InputError(f"expected an array of real numbers: {why}") from None
    if array.ndim not in (1, 2):
        raise InputError(f"expected the shape (bars,) or (rows, bars), found {array.shape}")
    own, rows = chosen({"engine": engine}), 1 if array.ndim == 1 else len(array)
    handle = _native.Series.upload(own._handle, array.reshape(-1), rows)
    return DeviceSeries(handle, own, flat=array.ndim == 1)


def from_dlpack(
    array: SupportsDLPack,
    *,
    first_valid: int | Sequence[int] | None = None,
    engine: Kind | Engine | None = None,
) -> DeviceSeries:
    """Shares the memory of a float32 array of PyTorch, CuPy or NumPy, on its own device.

    Without `first_valid`, the array's own library checks it as `upload` would. With it, no value
    is looked at, and one that is not finite counts as 0.
    """
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"expected an array with DLPack, found {type(array).__name__}; use upload")
    kind, number = map(int, array.__dlpack_device__())
    default = {"engine": "gpu", "device": str(number)} if kind == _CUDA else {"engine": "cpu"}
    own = shared({**default}) if engine is None else chosen({"engine": engine})
    if (kind, number if kind == _CUDA else 0) != _device_of(own):
        where, other = _place(kind, number), _place(*_device_of(own))
        raise InputError(f"the array is on {where}, and the engine on {other}; move it there")

    source: Any = array
    stream = {"stream": _DEFAULT_STREAM} if kind == _CUDA else {}
    try:
        capsule = source.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:
        # Producers from before DLPack 1.0 lack that keyword.
        capsule = source.__dlpack__(**stream)
    handle = _native.Series.borrow(own._handle, capsule)
    if first_valid is None:
        is_own = isinstance(array, DeviceSeries)
        first_valid = source.first_valid if is_own else _leading_nans(source, handle, own)
    firsts = np.asarray(first_valid)
    if firsts.dtype.kind not in "iu" or firsts.ndim > 1 or (firsts < 0).any():
        raise InputError(f"first_valid: expected a bar, or one for each row, found {first_valid}")
    each = firsts.tolist() if firsts.ndim else [int(firsts)] * len(handle.first_valid)
    return DeviceSeries(handle.valid_from(each), own, flat=len(source.shape) == 1)


def _leading_nans(array: Any, handle: _native.Series, engine: Engine) -> list[int]:
    """Uses only operations that every array library has, so that it runs on the array's device."""
    rows = array if len(array.shape) == 2 else array[None]
    is_nan = rows != rows
    if (is_nan[:, 1:] & ~is_nan[:, :-1]).any() or (abs(rows) == math.inf).any():
        # It refuses them, and names the place.
        upload(handle.download(), engine=engine)
    counts: list[int] = is_nan.sum(1).tolist()
    return counts


def engine_of(values: object) -> Engine | None:
    """The engine that a series' own place calls for, if any does."""
    if isinstance(values, DeviceSeries):
        return values.engine
    kind, number = getattr(values, "__dlpack_device__", lambda: (_CPU, 0))()
    return shared({"engine": "gpu", "device": str(number)}) if kind == _CUDA else None


def on_engine(name: str, values: Any, engine: Engine) -> _native.Series:
    """An input: shared if it is on a device, and otherwise uploaded."""
    with about(f"inputs[{name!r}]"):
        if isinstance(values, DeviceSeries):
            return values._handle
        if getattr(values, "__dlpack_device__", lambda: (_CPU, 0))()[0] == _CUDA:
            return from_dlpack(values, engine=engine)._handle
        return upload(values, engine=engine)._handle
