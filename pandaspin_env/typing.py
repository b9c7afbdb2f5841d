"""The type aliases that pandaspin's signatures use."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["Array", "Bytes", "FilePath"]

Array = NDArray[Any]
"""A numpy array."""
Bytes = NDArray[np.int8]
"""An int8 array, such as an observation or a mask."""
FilePath = str | os.PathLike[str]
"""A file's path, as text or as a `Path`."""
