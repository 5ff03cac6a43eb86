"""What the published 2D filters share."""

from sonomics.imaging.filters.base import Spatial, spelt


class Slicewise(Spatial):
    """Filters a volume slice by slice: the usual, axial ones unless `plane_axis` names others."""

    def axes(self, ndim: int) -> tuple[int, ...]:
        return (1, 2) if ndim == 3 and self.plane_axis is None else super().axes(ndim)

    def changes(self, *parameters: str) -> list[str]:
        """Those parameters that are not at their defaults, as parts of an image's name."""
        return [
            name + spelt(getattr(self, name))
            for name in parameters
            if getattr(self, name) != type(self).model_fields[name].default
        ]
