"""Run a notebook as a reader does, in an environment that lacks the package."""

import os
import subprocess
import sysconfig
import venv
from pathlib import Path

import nbformat
from bookext import bundle
from bookext.contents import ROOT

OURS = Path(sysconfig.get_path("purelib"))


class Bare:
    """Links to the libraries in `folders`. The first folder that has one gives it."""

    def __init__(self, home, folders=(OURS,), without=()):
        venv.create(home, symlinks=True)
        self.programs = home / "bin"
        self.libraries = Path(sysconfig.get_path("purelib", vars={"base": home}))
        taken = {"__pycache__", *without}
        for folder in folders:
            names = {path: path.name.partition("-")[0] for path in folder.iterdir()}
            for path, name in names.items():
                if name not in taken and "gnnbook" not in name:
                    (self.libraries / path.name).symlink_to(path)
            taken |= set(names.values())

    def versions(self):
        return {path.stem for path in self.libraries.glob("*.dist-info")}

    def run(self, path, **settings):
        """The finished process, which prints the notebook with its new outputs."""
        # pip reads the second setting backwards: 0 means to build with our libraries.
        settings |= {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
        settings |= {"PYTHONPATH": "", "PATH": f"{self.programs}:{os.environ['PATH']}"}
        command = [self.programs / "python", "-m", "nbconvert", "--execute", "--stdout"]
        return subprocess.run(
            [*command, "--to", "notebook", path],
            cwd=path.parent,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )


def shorten(path, last_cell, last_line, first_line=""):
    notebook, code = nbformat.read(path, 4), nbformat.v4.new_code_cell
    end = [cell.id for cell in notebook.cells].index(last_cell) + 1
    notebook.cells = [code(first_line), *notebook.cells[:end], code(last_line)]
    nbformat.write(notebook, path)


def alone(name, address, tmp_path):
    target = tmp_path / "empty" / name
    target.parent.mkdir()
    bundle.copy_with_address(ROOT / "book/en" / name, target, address)
    return target


def commit(folder):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run([*git, *step], cwd=folder, check=True, capture_output=True)
