"""Names for the arrays that pass between packages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Values: TypeAlias = NDArray[Any]  # labels as the user gave them: numbers, text or objects
Precision: TypeAlias = type[np.float32] | type[np.float64]
