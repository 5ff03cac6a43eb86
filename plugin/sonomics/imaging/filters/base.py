"""What a filter is."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from numpy.typing import NDArray

from sonomics.cases import Box
from sonomics.imaging.grey_scale import Window
from sonomics.imaging.view import View
from sonomics.settings.typed import Section


class Filter(Section):
    """A filter with its parameters. Tables store only those given, so defaults never change."""

    keeps_scale: ClassVar[bool] = False
    """True for a denoiser: its output has its input's units, and so the same bins."""

    @abstractmethod
    def names(self, ndim: int) -> tuple[str, ...]:
        """The names of its images, without underscores. None, if it does not apply."""

    @abstractmethod
    def apply(self, source: View, box: Box) -> Iterator[NDArray[Any]]:
        """Each of those images over the box, with the values that filtering everything gives."""

    def window(self, source: View) -> Window | None:
        """The output's fixed grey scale, or None to spread each region's own range over it."""
        return source.window if self.keeps_scale else None
