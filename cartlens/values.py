"""Base types shared by every layer."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]


class Value(BaseModel):
    """An immutable, hashable record that is stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")
