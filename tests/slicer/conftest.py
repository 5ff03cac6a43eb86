import pytest
import slicer

import slicer_host
from strict_qt import errors

slicer_host.install()

from driving import click, opened  # noqa: E402
from LesionRadiomicsLib.state import State  # noqa: E402


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The private folder, installed by the panel's own button."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("dätä home")))
        with opened(tmp_path_factory.mktemp("installing")) as panel:
            click(panel, panel.setup.install)
        yield panel.session.logic.installation.packages


@pytest.fixture
def new_panel(packages, tmp_path):
    """With a worker of its own. A test module uses either this or `panel`."""
    with opened(tmp_path) as panel:
        yield panel


@pytest.fixture(scope="module")
def lasting_panel(packages, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("panel")) as panel:
        yield panel


@pytest.fixture
def panel(lasting_panel):
    """On an empty scene, with the worker of the test before."""
    yield lasting_panel
    slicer.mrmlScene.Clear()
    lasting_panel.session.change(**vars(State()))
    assert not errors
