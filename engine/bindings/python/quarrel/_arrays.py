"""Checks of the caller's arrays. NumPy is imported late, so that the command starts without it."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def whole(number: int, name: str, most: int, least: int = 0) -> int:
    """A whole number, if it is within its bounds."""
    if not hasattr(number, "__index__"):
        raise TypeError(f"`{name}` must be a whole number, not {type(number).__name__}")
    if not least <= number <= most:
        raise ValueError(f"`{name}` must be from {least} to {most}, not {number}")
    return operator.index(number)


def integers(given: ArrayLike, name: str) -> NDArray[Any]:
    """A copy as int32 of any list of whole numbers that fit."""
    import numpy as np

    array = np.asarray(given)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"`{name}` must hold whole numbers, such as int32, not {array.dtype}")
    if array.ndim != 1:
        raise ValueError(f"`{name}` must have one dimension, but its shape is {array.shape}")
    copy = array.astype(np.int32)
    if not np.array_equal(copy, array):
        raise ValueError(f"`{name}` holds {array[copy != array][0]}, which is too large for int32")
    return copy


def output(out: NDArray[Any] | None, shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
    """A new array, or the first rows of the caller's."""
    import numpy as np

    if out is None:
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        found = out.dtype if isinstance(out, np.ndarray) else type(out).__name__
        raise TypeError(f"`out` must be a NumPy array of {dtype}, not {found}")
    if out.shape[1:] != shape[1:] or len(out) < shape[0]:
        raise ValueError(f"`out` must have the shape {shape}, or more rows, but it has {out.shape}")
    if not out.flags.writeable:
        raise ValueError("`out` is read-only")
    if not (out.flags.c_contiguous and out.flags.aligned):
        raise ValueError("`out` must be C-contiguous and aligned, as `numpy.empty` makes it")
    return out[: shape[0]]
