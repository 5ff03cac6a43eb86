"""Run by Slicer's Python, as: install_script.py SOURCE FOLDER STAMP.

An earlier installation is replaced only once the new one is whole.
"""

import shutil
import subprocess
import sys
from pathlib import Path


def install(source: str, folder: Path, stamp: str) -> None:
    draft, earlier = folder.with_name("draft"), folder.with_name("earlier")
    for leftover in (draft, earlier):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        # Wheels only, since users have no compiler. Python compiles what it imports by itself.
        options = ["--only-binary=:all:", "--no-compile", "--no-input", "--progress-bar=off"]
        pip = [sys.executable, "-m", "pip", "install", *options, "--target", str(draft), source]
        if status := subprocess.call(pip):
            sys.exit(status)
        if not (draft / "sonomics" / "cli" / "worker").is_dir():
            sys.exit(f"{source} is not Sonomics.")
        (draft / "stamp").write_text(stamp, encoding="ascii")
        if folder.exists():
            folder.rename(earlier)
        draft.rename(folder)
    finally:
        for leftover in (draft, earlier):
            shutil.rmtree(leftover, ignore_errors=True)


if __name__ == "__main__":
    install(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
