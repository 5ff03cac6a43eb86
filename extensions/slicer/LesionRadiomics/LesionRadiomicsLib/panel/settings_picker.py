"""A preset, or a settings file."""

from collections.abc import Callable

from LesionRadiomicsLib.jobs import Data
from LesionRadiomicsLib.panel import widgets, wording


class SettingsPicker:
    def __init__(self, on_pick: Callable[[str], None]) -> None:
        self._on_pick = on_pick
        self.choice = widgets.Choice(on_pick)
        self.browse = widgets.button("File…", self._browse)
        self.widget = widgets.labelled("Settings", widgets.row(self.choice.widget, self.browse))

    def show(self, choices: Data, current: str) -> None:
        self.choice.show(wording.presets(choices, current), current)
        self.choice.widget.toolTip = wording.paragraphs(choices["presets"].get(current, current))

    def _browse(self) -> None:
        kinds = "Sonomics or PyRadiomics settings (*.yaml *.yml *.json)"
        if path := widgets.ask_file("Settings", kinds):
            self._on_pick(path)
