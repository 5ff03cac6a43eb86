import pytest

import slicer_host

slicer_host.install()

from driving import click, opened  # noqa: E402


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The private folder, installed by the panel's own button."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("dätä home")))
        with opened(tmp_path_factory.mktemp("installing")) as panel:
            click(panel, panel.setup.install)
        yield panel.session.logic.installation.packages


@pytest.fixture
def panel(packages, tmp_path):
    with opened(tmp_path) as panel:
        yield panel
