"""The base of the results that are lists: histories, sweeps and readings."""

from copy import copy
from typing import Any, Self, SupportsIndex, TypeVar, overload

Item = TypeVar("Item")


class SliceableList(list[Item]):
    """A list whose slices keep its class and attributes. Those of a plain subclass are mere lists."""

    @overload
    def __getitem__(self, index: SupportsIndex) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        if not isinstance(index, slice):
            return super().__getitem__(index)
        part = copy(self)
        part[:] = super().__getitem__(index)
        return part
