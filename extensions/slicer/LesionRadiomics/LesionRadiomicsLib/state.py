"""What the panel keeps in the scene, as JSON in its parameter node."""

import json
from dataclasses import dataclass, field, fields, replace

from LesionRadiomicsLib.jobs import Data, PanelError
from LesionRadiomicsLib.volumes import Node

FORMAT = 1
_PARAMETER = "state"


@dataclass(frozen=True)
class State:
    """Beside this, the node has references: `volume`, `outline`, `table` and each `map`."""

    part: int = 0
    regions: list[str] | None = None
    """The keys of those ticked; None until the user has chosen."""
    pixel_size: float | None = None

    settings: str = ""
    families: list[str] = field(default_factory=list)
    live: bool = False
    measurement: Data | None = None
    """With every digit, which a saved table node has not."""
    collection: str = ""

    map_features: list[str] = field(default_factory=lambda: ["firstorder_Entropy", "glcm_Contrast"])
    map_radius: int = 2
    map_shown: int = 0
    map_opacity: int = 60

    model: str = ""
    covariates: dict[str, str] = field(default_factory=dict)
    prediction: Data | None = None

    cohort: str = ""
    cohort_settings: str = ""
    metadata: str = ""
    patient_from: str = ""
    cohort_spacing: str = ""
    spacing_unit: str = "mm"
    results: str = ""
    findings: Data | None = None
    """Of the latest check or extraction."""
    extraction: Data | None = None
    outcome: str = ""
    positive: list[str] = field(default_factory=list)
    method: str = "default"
    study: Data | None = None

    def without_lesion(self) -> "State":
        """Settings, model and cohort serve the next patient too. These must not."""
        return replace(
            self, regions=None, pixel_size=None, covariates={}, measurement=None, prediction=None
        )

    @classmethod
    def read(cls, node: Node) -> "State | None":
        if not (text := node.GetParameter(_PARAMETER)):
            return None
        try:
            stored = json.loads(text)
            is_newer = stored["format"] > FORMAT
        except (KeyError, TypeError, ValueError):
            raise PanelError("The Sonomics settings saved in this scene are damaged.") from None
        if is_newer:
            raise PanelError(
                f"This scene's Sonomics settings have format {stored['format']}, and this "
                f"extension reads format {FORMAT}. They are left as they are: update the extension."
            )
        return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})

    def write(self, node: Node) -> None:
        node.SetParameter(_PARAMETER, json.dumps({"format": FORMAT} | vars(self)))
