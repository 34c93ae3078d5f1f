"""Names for the kinds of array that pass between modules.

OpenCV's stubs return loosely typed arrays, so these document intent and do not constrain the element type.
"""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
"""Height × width × 3 bytes, in OpenCV's blue, green, red order."""

Mask: TypeAlias = NDArray[Any]
"""Height × width, true or non-zero where something is."""

Points: TypeAlias = NDArray[Any]
"""Coordinates whose last axis is (x, y)."""

Floats: TypeAlias = NDArray[Any]

Rgb: TypeAlias = tuple[int, int, int]
