"""Each page's blocks run in order, in a fresh copy of the files that they name."""

import shutil

import pytest

from support import manual, workspace

PAGES = [page for page in manual.PAGES if not all(b.excused for b in manual.blocks_of(page))]
INSIDE_PYRADIOMICS = "pyradiomics-classes.md"


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    workspace.fill(folder)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, files, tmp_path, monkeypatch, request):
    if page.name == INSIDE_PYRADIOMICS:
        request.getfixturevalue("radiomics")
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "workspace"))
    names = {}
    for block in manual.blocks_of(page):
        if not block.excused:
            manual.run(block, names)


def test_a_block_that_cannot_run_needs_a_reason(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "<!-- not run: it installs -->\n```sh\npip install .\n```\n\n"
        "<!-- not run: -->\n```sh\npip install .\n```\n\n"
        "Text.\n\n    sbatch job.sh\n\n```r\nlibrary(x)\n```\n",
        encoding="utf-8",
    )
    excused, *others = manual.blocks_of(page)
    assert excused.excused
    assert [block.place for block in others] == ["page.md:7", "page.md:13", "page.md:15"]
    for block in others:
        assert not block.excused
        with pytest.raises(pytest.fail.Exception, match="cannot run"):
            manual.run(block, {})
