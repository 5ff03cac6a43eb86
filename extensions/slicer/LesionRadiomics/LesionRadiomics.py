"""Sonomics in 3D Slicer. Slicer finds these four classes by their names."""

from typing import Any

from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

from LesionRadiomicsLib import self_test
from LesionRadiomicsLib.logic import Logic
from LesionRadiomicsLib.panel import Panel


class LesionRadiomics(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = "Lesion Radiomics"
        parent.categories = ["Quantification"]
        parent.dependencies = ["Colors", "Markups", "Segmentations", "Tables"]
        parent.contributors = ["The Sonomics project"]
        parent.helpText = (
            "Measure and map the texture of a lesion on ultrasound or CT, score it with a model, "
            "and train models on a cohort. To begin, press <b>Load a sample case</b>. "
            "This is research software, not a medical device."
        )


class LesionRadiomicsLogic(Logic, ScriptedLoadableModuleLogic):
    def __init__(self) -> None:
        ScriptedLoadableModuleLogic.__init__(self)
        Logic.__init__(self)


class LesionRadiomicsWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        super().setup()
        self.logic = LesionRadiomicsLogic()
        self.panel = Panel(self.logic, self.logic.getParameterNode)
        self.layout.addWidget(self.panel.widget)

    def enter(self) -> None:
        self.panel.enter()

    def cleanup(self) -> None:
        self.panel.close()


class LesionRadiomicsTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_known_lesion()

    def test_known_lesion(self) -> None:
        logic = LesionRadiomicsLogic()
        try:
            self_test.run(logic, self.delayDisplay)
        finally:
            logic.close()
