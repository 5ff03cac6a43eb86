import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference():
    """The folder of public data and reference values, which a plain clone does not have."""
    folder = Path(os.environ.get("SONOMICS_REFERENCE", REPOSITORY.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"no reference data in {folder}; set SONOMICS_REFERENCE")
    return folder


@pytest.fixture(scope="session")
def radiomics():
    """PyRadiomics, the oracle for its own features."""
    return pytest.importorskip("radiomics", reason="needs the pyradiomics extra")


def pytest_sessionfinish(session):
    """Where everything is installed, a skip would hide a test that stopped running."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("SONOMICS_FORBID_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nSONOMICS_FORBID_SKIPS is set, and tests were skipped.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
