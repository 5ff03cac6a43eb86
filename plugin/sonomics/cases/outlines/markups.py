"""3D Slicer's markups files (.mrk.json), whose closed curves are outlines."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from sonomics.cases import limits
from sonomics.cases.outlines.annotation import distinctly_named, no_area
from sonomics.cases.outlines.contours import Contours
from sonomics.cases.outlines.record import Coordinate, Record
from sonomics.cases.polygons import Outline, Ring

_POINTS_PER_SEGMENT = 10
_MM_PER_UNIT = {"mm": 1.0, "um": 0.001}

Unit = Literal["mm", "um"]


class ControlPoint(Record):
    position: tuple[Coordinate, Coordinate, Coordinate] | Literal[""] = ""
    status: Literal["defined", "undefined", "preview", "missing"] = Field(
        "defined", alias="positionStatus"
    )


class Markup(Record):
    type: str
    name: str | None = None
    system: Literal["LPS", "RAS"] = Field("LPS", alias="coordinateSystem")
    units: Unit | tuple[Unit, str, str] = Field("mm", alias="coordinateUnits")
    control_points: list[ControlPoint] = Field([], alias="controlPoints")

    def outline(self, number: int) -> Outline:
        name = self.name or str(number)
        placed = [each.position for each in self.control_points if each.status == "defined"]
        if "" in placed:
            return Outline(name, (), fault="has a control point without a position")
        if len(placed) < 3:
            return Outline(name, (), fault=f"has {len(placed)} control points, and needs 3")
        factor = _MM_PER_UNIT[self.units if isinstance(self.units, str) else self.units[0]]
        to_lps = (-factor, -factor, factor) if self.system == "RAS" else (factor,) * 3
        return Outline(name, (closed_spline(np.array(placed) * to_lps),), aliases=(str(number),))


class Markups(Record):
    markups: list[Markup]

    def drawn_on(self, image: Path, name: str) -> Contours:
        curves = [each for each in self.markups if each.type == "ClosedCurve"]
        if not curves:
            raise no_area(name, [each.type for each in self.markups])
        limits.REGIONS.check(len(curves), name)
        count = sum(len(each.control_points) for each in curves)
        limits.VERTICES.check(count * _POINTS_PER_SEGMENT, name)
        outlines = [each.outline(number) for number, each in enumerate(curves, 1)]
        return Contours(name, distinctly_named(outlines, name), from_viewer=True)


def closed_spline(points: Ring) -> Ring:
    """The curve that Slicer draws: a periodic cubic spline, with a unit step between points."""
    from scipy.interpolate import CubicSpline

    count = len(points)
    spline = CubicSpline(np.arange(count + 1), np.vstack([points, points[0]]), bc_type="periodic")
    return np.asarray(spline(np.arange(count * _POINTS_PER_SEGMENT) / _POINTS_PER_SEGMENT))
