"""Maps: where in a lesion its texture lies."""

import qt
import slicer

from LesionRadiomicsLib import views
from LesionRadiomicsLib.jobs import Job
from LesionRadiomicsLib.panel import widgets, wording
from LesionRadiomicsLib.panel.selection import Selection
from LesionRadiomicsLib.panel.session import Session
from LesionRadiomicsLib.panel.settings_picker import SettingsPicker
from LesionRadiomicsLib.volumes import Node

_RADII = (1, 2, 3, 4, 5, 7, 10, 15)
_FIRST = (
    "firstorder_Entropy",
    "glcm_Contrast",
    "firstorder_Mean",
    "firstorder_Variance",
    "glcm_Correlation",
    "glrlm_LongRunEmphasis",
    "ngtdm_Coarseness",
)


class MapsPart:
    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        self.settings = SettingsPicker(lambda name: session.change(settings=name))
        self.features = widgets.Ticks(lambda names: session.change(map_features=names), rows=7)
        self.window = widgets.Choice(lambda radius: session.change(map_radius=radius))
        self.make = widgets.button("Make maps", self._make, is_main=True)
        self.shown = widgets.Choice(lambda index: self._lay_over(map_shown=index))
        self.opacity = qt.QSlider(qt.Qt.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.connect("valueChanged(int)", lambda value: self._lay_over(map_opacity=value))
        self.scale = widgets.text()
        self._results = widgets.column(
            widgets.labelled("Show", self.shown.widget),
            widgets.labelled("Opacity", self.opacity),
            widgets.labelled("Colours", self.scale),
        )
        self.widget = widgets.column(
            self.settings.widget,
            widgets.labelled("Features", self.features.widget),
            widgets.labelled("Window", self.window.widget),
            self.make,
            self._results,
        )
        session.on_refresh.append(self._refresh)

    def _refresh(self) -> None:
        session, state = self._session, self._session.state
        self.settings.show(session.choices, state.settings)
        formulas = session.choices["maps"]
        labels = {name: wording.feature(name) for name in (*_FIRST, *formulas)}
        self.features.show(labels, state.map_features, formulas)
        windows = {radius: f"{2 * radius + 1} pixels across" for radius in _RADII}
        self.window.show(windows, state.map_radius)
        self.make.enabled = session.is_idle

        maps = session.nodes("map")
        self._results.visible = bool(maps)
        has_several = len({node.GetAttribute("Sonomics.Region") for node in maps}) > 1
        titles = {at: _title(node, has_several) for at, node in enumerate(maps)}
        self.shown.show(titles | {-1: "No map"}, state.map_shown)
        self.opacity.value = state.map_opacity
        current = self._current()
        self.scale.text = _colour_scale(current.GetDisplayNode()) if current else ""

    def _current(self) -> Node:
        return dict(enumerate(self._session.nodes("map"))).get(self._session.state.map_shown)

    def _make(self) -> None:
        session, state = self._session, self._session.state

        def start() -> Job:
            return session.logic.make_maps(
                self._selection.lesion(),
                state.map_features,
                state.map_radius,
                state.settings or None,
            )

        def keep(maps: list[Node]) -> None:
            for earlier in session.nodes("map"):
                slicer.mrmlScene.RemoveNode(earlier)
            session.refer("map", *maps)
            self._lay_over(map_shown=0)

        session.run("Mapping", start, self._selection.while_chosen(keep))

    def _lay_over(self, **fields: int) -> None:
        session = self._session
        if session.is_listening:
            session.change(**fields)
            opacity = session.state.map_opacity / 100
            views.show_map(session.node("volume"), session.nodes("map"), self._current(), opacity)


def _title(node: Node, with_region: bool) -> str:
    region = f"{node.GetAttribute('Sonomics.Region')}: " * with_region
    return region + wording.feature(node.GetAttribute("Sonomics.Feature"))


def _colour_scale(display: Node) -> str:
    colours, cells = display.GetColorNode(), []
    for index in range(0, colours.GetNumberOfColors(), 8):
        colours.GetColor(index, rgba := [0.0] * 4)
        red, green, blue = (round(255 * each) for each in rgba[:3])
        cells.append(f'<td width="3.125%" bgcolor="#{red:02x}{green:02x}{blue:02x}">&nbsp;</td>')
    low, high = map(wording.number, (display.GetWindowLevelMin(), display.GetWindowLevelMax()))
    return (
        f'<table width="100%" cellspacing="0"><tr>{"".join(cells)}</tr></table>'
        f'<table width="100%"><tr><td>{low}</td><td align="right">{high}</td></tr></table>'
    )
