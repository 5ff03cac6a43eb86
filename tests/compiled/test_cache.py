"""The cache of compiled kernels, in processes of their own and on a copy of the package."""

import os
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import numba
import numpy as np
import pytest

import sonomics
from sonomics.compiled import inlined, kernel
from sonomics.compiled.stamps import stamp

CALLER = """
from sonomics.compiled import kernel
from sonomics.step import scaled

@kernel
def total(x):
    return scaled(x) + 1
"""
STEP = """
from sonomics.compiled import kernel

FACTOR = 2

@kernel
def scaled(x):
    return FACTOR * x
"""
SCRIPT = """
import sys
from sonomics.caller import total
from sonomics.compiled import is_cached

foreseen = is_cached(total)
values = [total(eval(argument)) for argument in sys.argv[1:]]
print(*values, "foreseen" * foreseen, "compiled" if total.stats.cache_misses else "loaded")
"""


class Install:
    def __init__(self, root):
        self.root, self.package, self.home = root, root / "sonomics", root / "home"
        source = Path(sonomics.__file__).parent
        shutil.copytree(source / "compiled", self.package / "compiled")
        for name in ("__init__.py", "errors.py"):
            shutil.copy(source / name, self.package)
        (self.package / "caller.py").write_text(CALLER)
        (self.package / "step.py").write_text(STEP)

    def start(self, *arguments):
        environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        homes = ("HOME", "XDG_CACHE_HOME")
        environment |= dict.fromkeys(homes, str(self.home))
        command = [sys.executable, "-B", "-c", SCRIPT, *arguments]
        return subprocess.Popen(
            command, cwd=self.root, env=environment, stdout=subprocess.PIPE, text=True
        )

    def run(self, *arguments):
        return self.start(*arguments).communicate()[0].split()

    def kernels(self):
        return sorted(self.root.rglob("*.kernel"))


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_upgrade_of_a_called_kernel_is_noticed_despite_equal_size_and_time(install):
    assert install.run("10") == ["21", "compiled"]
    assert install.run("10") == ["21", "foreseen", "loaded"]

    step = install.package / "step.py"
    before = step.stat()
    step.write_text(STEP.replace("FACTOR = 2", "FACTOR = 3"))
    os.utime(step, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert install.run("10") == ["31", "compiled"]
    assert len(install.kernels()) == 2


def test_workers_that_compile_together_each_keep_their_own_types(install):
    workers = [install.start(argument) for argument in ("10", "0.25", "0.25")]
    assert [worker.communicate()[0].split()[0] for worker in workers] == ["21", "1.5", "1.5"]
    assert install.run("10", "0.25") == ["21", "1.5", "foreseen", "loaded"]

    for file in install.kernels():  # as a power cut would leave them
        file.write_bytes(file.read_bytes()[:100])
    assert install.run("10") == ["21", "foreseen", "compiled"]


@pytest.mark.skipif(os.name == "nt", reason="the user's cache folder cannot be moved on Windows")
def test_install_that_cannot_be_written_uses_the_users_cache_or_none(install):
    # A file in the folder's place stops root too, which permissions would not.
    (install.package / "__pycache__").touch()
    install.home.touch()
    assert install.run("10") == ["21", "compiled"]

    install.home.unlink()
    assert install.run("10") == ["21", "compiled"]
    assert install.run("10") == ["21", "foreseen", "loaded"]


def _stamp_of(source, **names):
    scope = {"__name__": "example", "kernel": kernel, "inlined": inlined, "np": np, **names}
    exec(source, scope)
    return stamp(scope["f"])


_TABLE = "@inlined\ndef g(i, by=1): return T[i] * by\n@kernel\ndef f(i): return np.abs(g(i))"


@pytest.mark.parametrize(
    ("old", "new"), [("by=1", "by=2"), ("* by", "+ by"), ("np.abs", "np.sign"), ("(i))", "(0))")]
)
def test_stamp_follows_the_code(old, new):
    assert _stamp_of(_TABLE, T=(1, 2)) != _stamp_of(_TABLE.replace(old, new), T=(1, 2))


def test_stamp_follows_the_middle_of_a_long_table_but_not_comments():
    table, changed = np.zeros(5000), np.zeros(5000)
    changed[2500] = 1
    assert _stamp_of(_TABLE, T=table) != _stamp_of(_TABLE, T=changed)
    assert _stamp_of(_TABLE, T=table) == _stamp_of("# A remark.\n" + _TABLE, T=table.copy())


def test_stamp_follows_the_order_of_an_arguments_fields():
    first, second = (numba.typeof(namedtuple("Pair", names)(1, 2)) for names in ("a b", "b a"))
    assert stamp(first) != stamp(second)
