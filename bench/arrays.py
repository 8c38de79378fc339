"""Type names that the scripts share."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]
