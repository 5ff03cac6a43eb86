"""The code blocks of the README and the docs, and how each kind is run."""

import re
import shlex
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import sonomics
from sonomics.cli import app
from sonomics.settings.typed import read_yaml
from sonomics.study.recipe import load_recipe

REPOSITORY = Path(__file__).parents[2]
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]

_EXCUSE = re.compile(r"<!-- not run: \S.* -->\s*")
_FILE_NAME = re.compile(r"# ([\w-]+\.\w+)\n")


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    excused: bool
    """A comment `<!-- not run: why -->` stands right before it."""


def blocks_of(page):
    """An indented block, or a fenced one without a language, holds commands."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [
        Block(
            f"{page.name}:{token.map[0] + 1}",
            token.info or "sh",
            token.content,
            excused=before.type == "html_block" and bool(_EXCUSE.fullmatch(before.content)),
        )
        for before, token in zip([tokens[0], *tokens], tokens, strict=False)
        if token.type in ("fence", "code_block")
    ]


def run(block, names):
    """Run a block in the working folder. `names` holds what earlier Python blocks defined."""
    match block.language:
        case "sh":
            for line in block.text.replace("\\\n", " ").splitlines():
                _command(shlex.split(line, comments=True), block.place)
        case "python" if "sonomics_pyradiomics" in block.text:  # which would change the oracle
            _command(["python", "-c", block.text], block.place)
        case "python":
            exec(compile(block.text, block.place, "exec"), names)
        case "yaml":
            _settings_or_recipe(block.text)
        case "toml":
            tomllib.loads(block.text)
        case "text":
            pass
        case _:
            pytest.fail(f"{block.place}: cannot run {block.language}. Say why in a comment.")


def _command(words, place):
    match words:
        case []:
            pass
        case ["sonomics", *arguments]:
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{place}: {result.output}"
        case ["sonomics-pyradiomics", *arguments]:
            main = "import sys, sonomics_pyradiomics.cli as cli; sys.exit(cli.main())"
            _command(["python", "-c", main, *arguments], place)
        case ["python", *arguments]:
            subprocess.run([sys.executable, *arguments], check=True)
        case _:
            pytest.fail(f"{place}: cannot run {words[0]}. Say why in `<!-- not run: why -->`.")


def _settings_or_recipe(text):
    """A first line such as `# params.yaml` names the file, for the commands that follow."""
    named = _FILE_NAME.match(text)
    path = Path(named[1] if named else "example.yaml")
    path.write_text(text, encoding="utf-8")
    if "steps" in read_yaml(path):
        load_recipe(path)
    else:
        sonomics.Extractor(path)
